# What `make demo` compares: one model under two system prompts. The Makefile names the model.
configs:
  brief:
    system: Answer in as few words as you can.
  step-by-step:
    system: Think step by step, and then give your final answer.
