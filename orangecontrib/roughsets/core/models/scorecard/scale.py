from ...scorecard.scale import Scale as Scale
