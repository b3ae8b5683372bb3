"""The tuned numbers that several of Prediction's modules share. Each module has its own on top."""

#: Up to 1,000 independent rows, soft neighbors order the columns better than boosting does.
SMALL_TABLE = 1_000
#: The most classes for soft neighbors, and the fewest that boosting keeps apart.
MOST_CLASSES = 32
#: A smaller size may give up this share of the best size's gain, and add this share to its error.
SLACK, MORE_ERROR = 0.02, 0.1
#: On a large table it gives up at most this share of guessing's error.
MOST_SLACK = 0.003
#: A column can stand in for another if it explains this share of it, and from the second share on
#: it is a near copy.
STANDS_IN, COPY = 0.7, 0.85
#: The rows on which columns are compared with each other. They give a share to about two points.
OVERLAP_ROWS = 4_000
#: From twelve columns down, a round need reject only one.
ONE_BY_ONE = 12
#: The most columns that are compared with each other, since that takes the square of their count.
MOST_COMPARED = 300
#: The rows that soft neighbors see, however many columns there are.
FEWEST_SOFT_ROWS = 600
#: The most columns in an additive model. Of a wider table, those with the most evidence are fitted.
MOST_FITTED = 400
#: Sweeps of a new fit, and of one that has only lost columns.
FIRST_SWEEPS, LATER_SWEEPS = 5, 2
#: Pairs that the additive model takes at once. The trees find the others.
MOST_PAIRS = 4
#: The most rows for trees. Weak and rare columns are found by the additive model, which sees all.
MOST_TREE_ROWS = 24_000
