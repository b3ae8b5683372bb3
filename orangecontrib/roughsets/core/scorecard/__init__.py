"""Where a scorecard is fitted. `fit_scorecard.py` runs these steps, and `card.py` is the result.

choose_lines.py    the few lines that come closest to `models/accurate_additive.py`, as a `draft.py`
apply_edits.py     the user's `edits.py` to those lines
fit_points.py      the lines' points, fitted to the rows
round_points.py    those points as whole numbers on the card's `scale.py`
"""
