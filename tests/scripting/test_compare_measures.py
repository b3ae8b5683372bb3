"""The script that compares measures over a folder of tables."""

import numpy as np
import pandas as pd

from tools.compare_measures import main


def test_sizes_and_scores_for_each_table_and_a_reason_for_one_left_out(tmp_path, capsys):
    folder = tmp_path / "tables"
    folder.mkdir()
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.choice(["u", "v"], (120, 4)), columns=list("abcd"))
    frame.assign(y=np.where(frame.a == "u", "yes", "no")).to_csv(folder / "one.csv", index=False)
    both = np.where((frame.a == "u") & (frame.c == "u"), "yes", "no")
    frame.assign(y=both).to_csv(folder / "two.csv", index=False)
    frame.assign(y=random.normal(size=120)).to_csv(folder / "number.csv", index=False)

    output = tmp_path / "figures.csv"
    main([str(folder), "--methods", "entropy", "hybrid", "--folds", "2", "--output", str(output)])
    figures = pd.read_csv(output).set_index(["method", "table"]).sort_index()
    assert figures.loc["entropy", "size"].to_dict() == {"one.csv": 1, "two.csv": 2}
    assert figures.loc["all columns", "size"].tolist() == [4, 4]
    assert figures.loc["hybrid", "accuracy"].round(6).tolist() == [100, 100]
    printed = capsys.readouterr()
    assert "number.csv is left out." in printed.err
    assert ["mean", "rank", "3.0", "1.5", "1.5"] in map(str.split, printed.out.splitlines())
