import pyarrow.parquet as pq
import pytest

from empathkit.errors import EmpathkitError
from empathkit.formats.writers import Output, parquet

COLUMNS = {"text": "text", "mine": "own"}


@pytest.mark.parametrize(("count", "files"), [(0, 1), (6, 1), (7, 2), (13, 3)])
def test_parts_hold_the_rows_in_order_under_one_schema(tmp_path, monkeypatch, count, files):
    monkeypatch.setattr(parquet, "ROW_GROUP", 2)
    monkeypatch.setattr(parquet, "PART_GROUPS", 3)
    rows = [{"text": f"é {at}", "mine": at if at > 5 else None} for at in range(count)]
    folder = tmp_path / "out"
    Output(folder, format="parts").write([{"text": "earlier", "mine": 1}] * 30, COLUMNS)
    Output(folder, format="parts").write(rows, COLUMNS)
    assert len(list(folder.iterdir())) == files
    assert len({pq.read_schema(part) for part in folder.iterdir()}) == 1
    assert pq.read_table(folder).to_pylist() == rows


@pytest.mark.parametrize("name", ["out.parts", "out.parts/notes.txt", "out.parts/part-7.parquet"])
def test_nothing_else_is_replaced(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).touch()
    with pytest.raises(EmpathkitError, match="something other than Parquet parts"):
        Output(tmp_path / "out.parts")
