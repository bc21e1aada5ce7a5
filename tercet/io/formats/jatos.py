"""A JATOS study archive: the folder of a page, and beside it the study's properties."""

import json
import uuid
import zipfile
from collections.abc import Mapping
from pathlib import Path

SUFFIX = ".jzip"


def write_archive(target: Path, folder: Path, title: str, completion_url: str) -> None:
    """`folder` holds index.html. The archive keeps neither its files' times nor their order."""
    page = {"title": "Questions", "htmlFilePath": "index.html", "reloadable": True, "active": True}
    batch = {
        "title": "Default",
        "active": True,
        "allowedWorkerTypes": ["Jatos", "GeneralSingle", "GeneralMultiple"],
    }
    study: dict[str, object] = {
        "title": title,
        "dirName": folder.name,
        "endRedirectUrl": completion_url,
    }
    study |= {"componentList": [_identified(page)], "batchList": [_identified(batch)]}
    with zipfile.ZipFile(target, "w") as archive:
        properties = {"version": "3", "data": _identified(study)}
        archive.writestr(f"{folder.name}.jas", json.dumps(properties, indent=2))
        for file in sorted(filter(Path.is_file, folder.rglob("*"))):
            entry = zipfile.ZipInfo(file.relative_to(folder.parent).as_posix())
            archive.writestr(entry, file.read_bytes())


def _identified(properties: Mapping[str, object]) -> dict[str, object]:
    return {"uuid": str(uuid.uuid4()), **properties}
