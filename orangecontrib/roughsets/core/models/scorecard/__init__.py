"""The scorecard: the additive model in few lines of whole points."""
