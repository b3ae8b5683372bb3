"""An output is drafted with ordinary rights, which on Windows the finished file inherits."""

import os
from pathlib import Path

import pytest

from orangecontrib.roughsets.cli.output import replacing


def test_the_draft_has_the_rights_of_any_new_file(tmp_path):
    (tmp_path / "plain").mkdir()
    with replacing(tmp_path / "out.csv") as draft:
        assert draft.parent.stat().st_mode == (tmp_path / "plain").stat().st_mode
        draft.write_text("new")
    assert sorted(os.listdir(tmp_path)) == ["out.csv", "plain"]


def test_a_folder_without_write_access_is_tried_once(tmp_path, monkeypatch):
    tried = []

    def denied(folder):
        tried.append(folder)
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "mkdir", denied)
    refusal = pytest.raises(ValueError, match="Access is denied.*choose another folder")
    with refusal, replacing(tmp_path / "out.csv"):
        pass
    assert len(tried) == 1
