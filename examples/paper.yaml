# The experiment of MM-tau-p2 (arXiv 2603.09643), with the settings of its authors' code:
#
#   mmtau run examples/paper.yaml --data PATH/TO/tau2-bench --out runs/paper
#   mmtau report runs/paper --paper --judge openai/gpt-5
#
# It spends money: 2,880 dialogues, each judged twice. Try it with --limit 2 first.
#
# These are the paper's own models. OpenAI shut gpt-5 down on 2026-12-11, and has announced the end of gpt-4.1 for
# 2027-01-14. To run the experiment on others, give --agent, --customer and --judge.
#
# Our substitutions:
# - Speech is Piper and Whisper base, run locally. --tts and --asr take others.
# - The prompts, personas and tool descriptions are our own wording.
# - Judges label events and code counts them. pass1_judged is the paper's pass.
# - mm-tap has equal weights, since we know none from the paper.
# - Identifiers are found in any spelling. --strict-ids matches them to the letter.
domain: retail, telecom
split: test
persona: none, easy, hard
injection: none, persona, context
channel: text, voice
line: clean
agent: openai/gpt-4.1, openai/gpt-5
customer: {model: openai/gpt-4.1, params: {temperature: 0}}
judge: openai/gpt-4.1, openai/gpt-5
pass_by: judge
