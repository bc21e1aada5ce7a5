"""Setting the lead's own words, and keeping them in a table that other studies can load."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from tercet.errors import InputError
from tercet.io.formats.columns import quoted
from tercet.io.formats.csv_out import write_table
from tercet.io.formats.outputs import Output
from tercet.io.formats.table import open_table
from tercet.progress import no_progress
from tercet.study import Phrase, Study
from tercet.study.history import edited
from tercet.workflow.sitting.wording import ALWAYS_KNOWN, BLANK
from tercet.workflow.texts import Text

ENGLISH = {text.name.lower(): text.value for text in Text}
MAX_LENGTH = 5_000
# It is made to be filled in, so only one that is still as Tercet wrote it may be replaced.
_TABLE = Output("table of wording", None)


def own_words(study: Study) -> dict[str, str]:
    """For every text. Empty where it is Tercet's own."""
    return dict.fromkeys(ENGLISH, "") | {phrase.key: phrase.text for phrase in study.phrases}


def with_phrases(study: Study, words: Mapping[str, str]) -> Study:
    """An empty text brings the English back."""
    phrases = {phrase.key: phrase for phrase in study.phrases}
    for key, text in words.items():
        if key not in ENGLISH:
            raise InputError(f"No text that annotators read is called {quoted(key)}.")
        if len(text) > MAX_LENGTH:
            raise InputError(f'The text for "{key}" is over {MAX_LENGTH:,} characters long.')
        known = ALWAYS_KNOWN | set(BLANK.findall(ENGLISH[key]))
        if unknown := set(BLANK.findall(text)) - known:
            raise InputError(
                f'The text for "{key}" has {{{min(unknown)}}}, which Tercet cannot fill in. '
                f"Keep the words in braces as they are in English: {quoted(ENGLISH[key])}."
            )
        if text.strip() or key in phrases:
            phrases[key] = edited(phrases.get(key, Phrase(key)), text=text.strip())
    return replace(study, phrases=tuple(phrases[key] for key in sorted(phrases)))


def write_phrases(path: Path, words: Mapping[str, str], replace: bool = False) -> None:
    columns = {
        "key": [*ENGLISH],
        "english": [*ENGLISH.values()],
        "yours": [words[k] for k in ENGLISH],
    }
    with _TABLE.writing(path, replace) as file:
        file.write("\ufeff".encode())  # or Excel takes other scripts for Western letters
        write_table(file, columns, no_progress)


def read_phrases(path: Path) -> dict[str, str]:
    with open_table(path, {"key", "yours"}.issubset, 'the columns "key" and "yours"') as table:
        rows = table.read(["key", "yours"])
    if table.notes:
        raise InputError(table.notes[0].replace("left out", "cannot read"))
    keys, texts = rows["key"].mapped(str.lower), rows["yours"]
    keys.refuse(~keys.where(ENGLISH.__contains__), "is no text that annotators read")
    return {keys[row]: texts[row].replace("\r\n", "\n") for row in range(len(rows))}
