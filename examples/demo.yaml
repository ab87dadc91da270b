# What `make demo` plays. It needs no key.
# The agent is the rule-based baseline with two faults that real agents have: it acts without
# asking, and it gives up when it has misheard. The customer is the scripted one.
agent: {name: hasty, model: "baseline:skip-confirmation+never-ask-again"}
domain: retail
task: cancel-1, tracking-1
channel: text, voice
line: awful
