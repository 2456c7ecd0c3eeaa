"""People's judgement: blind rounds, votes and impressions."""
