"""Several literal checks on one reply, which mean what promptfoo's assertions mean."""
