"""Light and dark. A widget that paints itself reads `colours()` again on a PaletteChange."""

from dataclasses import asdict, dataclass
from importlib.resources import files
from string import Template

from PySide6.QtCore import QDir, Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication

APPEARANCES = ("System", "Light", "Dark")


@dataclass(frozen=True)
class Colours:
    window: str
    surface: str
    border: str
    text: str
    muted: str
    faint: str
    accent: str
    accent_hover: str
    on_accent: str
    tint: str
    good: str
    bad: str
    bad_tint: str
    # For curves beside the label, which has the accent. From Okabe and Ito's colour-blind-safe set.
    series: tuple[str, ...]
    # Behind pictures. The same neutral grey in both themes, so that it never sways a judgement.
    stage: str = "#6e6e6e"


LIGHT = Colours(
    window="#f3f4f7",
    surface="#ffffff",
    border="#d6dae1",
    text="#1b1f26",
    muted="#596270",
    faint="#959daa",
    accent="#1f5fc4",
    accent_hover="#184fa5",
    on_accent="#ffffff",
    tint="#e7effc",
    good="#0b7553",
    bad="#b3261e",
    bad_tint="#fdeceb",
    series=("#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"),
)
DARK = Colours(
    window="#16181c",
    surface="#22252b",
    border="#3b414b",
    text="#e8eaee",
    muted="#a3abb8",
    faint="#6d7582",
    accent="#78aeff",
    accent_hover="#9ac3ff",
    on_accent="#0d1a2e",
    tint="#2a3547",
    good="#5fd3a6",
    bad="#ff9c94",
    bad_tint="#3d2423",
    series=("#e69f00", "#2fc79d", "#e08fbc", "#f0e442", "#ff7f45", "#cccccc"),
)


def colours() -> Colours:
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def app_icon() -> QIcon:
    return QIcon(str(files("tercet") / "resources" / "icon.svg"))


def apply_theme(app: QApplication, appearance: str) -> None:
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme = DARK if appearance == "Dark" or (appearance == "System" and system_is_dark) else LIGHT
    size = app.font().pointSizeF()
    sizes = {"title_size": f"{size * 2:.0f}", "heading_size": f"{size * 1.35:.0f}"}
    sheet = Template((files("tercet") / "resources" / "style.qss").read_text(encoding="utf-8"))
    QDir.setSearchPaths("resources", [str(files("tercet") / "resources")])
    app.setPalette(_palette(theme))
    app.setStyleSheet(sheet.substitute(asdict(theme), **sizes))


def _palette(theme: Colours) -> QPalette:
    palette, role = QPalette(QColor(theme.surface), QColor(theme.window)), QPalette.ColorRole
    for colour, roles in (
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.surface, (role.Base, role.ToolTipBase)),
        (theme.window, (role.AlternateBase,)),
        (theme.accent, (role.Highlight, role.Link, role.Accent)),
        (theme.on_accent, (role.HighlightedText,)),
        (theme.faint, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.faint))
    return palette
