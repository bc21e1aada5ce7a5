"""The page as one file, so that no browser can mix an earlier round's scripts with this one's."""

import base64
import hashlib
import json
import re
from graphlib import TopologicalSorter
from importlib.resources import files
from string import Template

from tercet.workflow.browser.script import Data

_SOURCES = files("tercet") / "resources" / "browser"
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.MULTILINE)


def page_for(pack: Data) -> str:
    script, style = _joined_modules(), (_SOURCES / "page.css").read_text("utf-8")
    # The policy keeps the page to its own host. JATOS's script needs more than it allows.
    policy = f"default-src 'self' file: blob: data: {_hash_of(script)} {_hash_of(style)}"
    host = f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
    return Template((_SOURCES / "index.html").read_text("utf-8")).substitute(
        host='<script src="jatos.js"></script>' if pack["jatos"] else host,
        style=style,
        pack=json.dumps(pack).replace("<", "\\u003c"),  # so that no text can end its element
        script=script,
    )


def _joined_modules() -> str:
    """A page that is opened from disk may import no modules, so they go into one, in order."""
    scripts = (file for file in _SOURCES.iterdir() if file.name.endswith(".js"))
    texts = dict(sorted((file.name, file.read_text("utf-8")) for file in scripts))
    order = TopologicalSorter({name: _IMPORT.findall(text) for name, text in texts.items()})
    joined = "\n".join(_IMPORT.sub("", texts[name]) for name in order.static_order())
    return re.sub("^export ", "", joined, flags=re.MULTILINE)


def _hash_of(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
