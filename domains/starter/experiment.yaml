# The keys are the flags of `mmtau run`. Name your own models here.
domain: .
agent: openai/gpt-5.5
customer: openai/gpt-5.5
judge: openai/gpt-5.5
persona: none, hard
channel: text
