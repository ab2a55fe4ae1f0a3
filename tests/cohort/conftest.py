import pandas as pd
import pytest

from levelgate.errors import Problems
from levelgate.pipeline.study import Study


@pytest.fixture
def study(tmp_path):
    """Each keyword with a capital is a column, its cells parted by `|`. The others are settings."""

    def read(**given):
        columns = {name: cells.split("|") for name, cells in given.items() if name[0].isupper()}
        sheet = pd.DataFrame(columns or [{}])
        if columns and "Subject" not in columns:
            sheet["Subject"] = sheet.index
        sheet["file"] = [f"{at}.fcs" for at in sheet.index]
        for file in sheet.file:
            (tmp_path / file).touch()
        sheet.to_csv(tmp_path / "sheet.csv", index=False)
        settings = {name: value for name, value in given.items() if name not in columns}
        found = Study(settings | {"samples": str(tmp_path / "sheet.csv")}, problems := Problems())
        problems.refuse()
        return found

    return read
