# The baselines "reference" and "nothing" always exist. To compare agents, name them and a judge:
#
# judge: PROVIDER/MODEL
# configs:
#   claude: {harness: claude-code, model: anthropic/MODEL}
#   codex: {harness: codex, model: openai/MODEL}
repos:
  lending: lending
