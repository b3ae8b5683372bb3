"""The tuned numbers of Prediction, each with its reason. The additive model keeps its own."""

# Which elimination

#: Up to so many independent rows, soft neighbors order the columns better than boosting does.
#: Their time grows with the square of all rows, copies too, hence the second limit.
SMALL_TABLE, SMALL_TABLE_WITH_COPIES = 1_000, 4_000
#: Soft neighbors take so many classes at most. Boosting takes as many as fill the second number
#: of rows times classes, which bounds its time and memory.
MOST_CLASSES, CLASS_CELLS = 32, 2_000_000
#: Each fold repeats the work, and three already hold out every row once.
FOLDS = 3
#: So many of a numeric decision's highest and lowest values, or this share, are drawn in: a
#: mistyped value must not choose the columns.
FAR_ROWS, FAR_SHARE = 5, 0.001
#: Of a tiny table at most this share is drawn in at each end, or nothing would vary.
MOST_FAR_SHARE = 0.05
#: One of several decisions counts at most so many times another. One that nothing predicts would
#: otherwise be magnified until its noise chose the columns.
MOST_DECISION_WEIGHT = 5

# Evidence

#: Of the chance of error that the confidence allows, the share for the columns one by one. The
#: claim that the table predicts gets half of that, so that no kind of table comes near the limit.
LEVEL_ALONE = 0.4
#: Held-out predictions are tested as the best of this number of tries, since sizes are many and
#: trees stop where the same rows are predicted best. That makes a z score of 4.05.
TRIES = 12
#: A residual counts up to this number of standard deviations: one far row must not pass for many.
BOLDEST = 3
#: As folds share rows, a column's need takes so many more standard errors to prove it.
SHARED_ROWS = 1.0
#: Rows that follow each other in time are one case for standard errors: so many stretches in all.
STRETCHES = 40

# The size

#: A smaller size may give up this share of the best size's gain, and add this share to its error.
SLACK, MORE_ERROR = 0.02, 0.1
#: On a large table it gives up at most this share of guessing's error.
MOST_SLACK = 0.003
#: Once most columns have gone, dropping another saves little. So below this share of the columns
#: a large table's slack shrinks in proportion, down to the second share of it.
FULL_SLACK_FROM, LEAST_SLACK = 0.5, 0.25
#: A column that the order puts early needs this much less evidence of its own.
ORDER_CREDIT = 0.3
#: Unproven columns stay if held-out rows miss them by so many standard errors. On a small table
#: a near copy needs the second number, as it only averages out some noise. Under boosting any
#: other column does, since the same held-out rows have chosen the order.
MISSED, SURELY_MISSED = 2.0, 3.0
#: There, near copies at the end must together be worth so many times the tolerance.
COPY_TOLERANCES = 3
#: A kept column that held-out rows miss by fewer standard errors is a toss-up.
STEADY = 2.0
#: In the score, a class counts as if it had at least this share of the rows, so that the column
#: which alone finds it is kept. With fewer rows than the second it cannot be told from noise.
RARE_SHARE, RARE_ROWS = 0.02, 20

# Twins

#: A column can stand in for another if it explains this share of it, and from the second share on
#: it is a near copy.
STANDS_IN, COPY = 0.7, 0.85
#: Overlaps are measured on so many rows, which gives them to about two points.
OVERLAP_ROWS = 4_000

# Elimination by soft neighbors

#: Above so many columns a round keeps half of them, and below it this share. Among hundreds, most
#: are plainly useless.
HALVING_ABOVE, KEPT_A_ROUND = 100, 0.85
#: From so many columns down, each round rejects one, by the loss without it.
ONE_BY_ONE = 12
#: Up to so many columns, a rejected one leaves its weight to the one most like it.
MOST_COMPARED = 300
#: Of a wider table, the columns with the most evidence take part: so many for each row, and at
#: least the second number. Beyond that, the neighbors' own opinion changed no choice.
COLUMNS_A_ROW, FEWEST_SCREENED = 4, 600
#: Pairs of rows times columns in one fit, and the rows that it sees even so.
SOFT_WORK, FEWEST_SOFT_ROWS = 60_000_000, 600
#: Evidence counts by this power, so that a few strong columns outweigh thousands of lucky ones.
EVIDENCE_POWER = 4
#: Evidence backs a column by a logistic step of this slope: from 12% to 88% within one deviation.
BACKING_SLOPE = 4
#: Beyond the logarithm of the columns, the nats by which a loss proves a column.
PROVING_NATS = 1.5
#: The regression's shares of the vote, of which the one that predicts best is taken.
RIDGE_SHARES = (0.25, 0.5, 0.75, 0.95)
#: Sets are judged with weights moved so far toward equal ones, since most learners weigh alike.
EVENING = 0.5
#: A weight restarts from here, since one of 0 could never grow.
LEAST_WEIGHT = 0.02
#: What a unit of weight costs, in nats over the whole table.
WEIGHT_PRICE = 4.0

# Elimination by boosting

#: Folds are used until they hold out so many independent rows, and each at most the second number.
ENOUGH_HELD_OUT, MOST_HELD_OUT = 4_000, 60_000
#: Of a wider table, a fold fits those with the most evidence in its training rows.
MOST_FITTED = 400
#: Sweeps of a new fit, and of one that has only lost columns.
FIRST_SWEEPS, LATER_SWEEPS = 5, 2
#: Pairs that the additive model takes at once. The trees find the others.
MOST_PAIRS = 4
#: A round rejects at least the first share of the columns, and the second once the score has
#: fallen by `PAST_TOLERANCES`, where only the order is left to find. It rejects the third at most.
EARLY_STEP, LATE_STEP, LONGEST_STEP = 0.1, 0.3, 0.5
PAST_TOLERANCES = 3
#: The columns of one round may together be worth this share of the tolerance, so that no round
#: leaps over the size that will be chosen.
ROUND_TOLERANCE = 0.5
#: A share of guessing's log loss is at most about so many times that share of its squared error.
LOSS_TO_SCORE = 1.3
#: A column's reliance is ranked less so many standard errors, which puts luck behind steadiness.
DOUBT = 0.5
#: Soft neighbors nominate so many columns for the trees, from so many rows and columns.
NOMINATED, NOMINATING_ROWS, NOMINATING_COLUMNS = 5, 800, 60

#: Few, bold trees: they rank columns, and predict for nobody.
MOST_TREES, LEARNING_RATE, DEPTH = 50, 0.3, 6
#: Boosting ends after so many trees that do not lower the held-out loss by this share of it.
PATIENCE, LEAST_TREE_GAIN = 6, 5e-4
#: A tree may begin with the first so many columns, each with this share of the last one's chance.
MOST_STARTS, NEXT_START = 20, 0.7
#: Trees see so many rows at most. Weak and rare columns are the additive model's, which sees all.
MOST_TREE_ROWS = 24_000
#: With three levels a tree can still join three columns, however few the rows.
LEAST_DEPTH = 3
#: With fewer rows, all of them choose a tree's splits.
FEW_TREE_ROWS = 1_000
#: A tree has a leaf for so many of its rows at most, and a leaf is drawn to 0 by so many rows.
LEAF_ROWS, LEAF_RIDGE = 16, 15
#: Keeps the leaves of a class without doubtful rows from growing without end.
LEAST_RIDGE = 0.5
#: The chi-square that a split must reach: about what one test passes by luck in 5% of the cases.
LEAST_SPLIT = 4.0

# Three-way decisions about columns

#: A smaller first sample could not bound a useless column's worth below what is negligible.
FIRST_SAMPLE, SAMPLE_GROWTH = 16_000, 4
#: A column is negligible below this share of what all columns gain: a quarter of `SLACK`.
NEGLIGIBLE = 0.005
#: The degrees of freedom that a smooth effect has at most.
SMOOTH_FREEDOM = 4
#: A granule with fewer rows in the sample could still hide the second loss in each of its rows.
SEEN_ROWS, UNSEEN_LOSS = 20, 2.0

# Prices

#: So many sets are judged at most: by soft neighbors, and by boosting, which is dearer.
SOFT_TRIALS, BOOSTED_TRIALS = 360, 70
#: So many columns are tried one by one. Of a larger set, only whole groups and twins are.
SHORTLIST = 20
#: The elimination is repeated without the dear columns, under so many ceilings at most.
PRICE_CEILINGS = 3
#: From this share of shared variation on, a swap for a cheaper column is tried.
ALIKE = 0.25
#: What a column must bring, in nats over the table and as a share of its set's gain: if it is
#: proven, if it is not, and if a near copy of it is cheaper.
PROVEN_WORTH, UNPROVEN_WORTH, DEAR_COPY_WORTH = (0.25, 0.0), (1.5, 0.01), (4.0, 0.04)
#: A dearer set must bring this share of the most that any set does.
PRICE_STEP = 0.005
#: In standard errors, the lead for which a dearer set replaces a different one.
DEARER_LEAD = 1.5
