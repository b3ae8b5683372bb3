"""The scorecard. `fitting.py` runs these steps, and `card.py` is what they give.

accurate.py, surfaces.py    the additive model at its most accurate
selection.py, boxes.py      the few lines that come closest to it, as a `layout.py`
edits.py, editing.py        the user's changes to those lines
refitting.py                the lines' points, fitted to the rows
whole_points.py, scale.py   those points on the card's scale
"""
