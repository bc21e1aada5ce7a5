import itertools

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRect, Qt

from tercet.gui.questions.arranging import arranged, grids
from tercet.gui.questions.order import Order
from tercet.io.study.file import read_study
from tercet.study import Choice, Kind
from tercet.workflow.kinds.table import KINDS

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton


@pytest.fixture
def asking(command, make_video, open_window, tmp_path, clock, monkeypatch):
    """Opens a study of 30 ever brighter frames at its first question."""
    monkeypatch.setattr("tercet.gui.questions.items_view.PAUSE_MS", 0)

    def start(questions, clips=0):
        video, path = make_video("ramp.mp4", np.linspace(0, 1, 30)), tmp_path / "s.h5"
        assert command("new", path, video, "--questions", questions, "--clips", clips)[0] == 0
        page = open_window(path).workspace.show_page("Annotate")
        page._start("annotator 1")
        return page.panel

    return start


def darkest_first(view):
    """By the pixels on screen alone."""
    return np.argsort([p.image.pixelColor(p.image.rect().center()).red() for p in view.shown])


def saved(panel, kind):
    """Each answer's items in the file, from most to least."""
    study = read_study(panel.document.path)
    return [list(known.items) for known in KINDS[kind].as_known(study, study.standing)]


def click(qtbot, view, place):
    qtbot.mouseClick(view, LEFT, pos=view.places[place].picture.center())


def drag(qtbot, view, start, end):
    qtbot.mousePress(view, LEFT, pos=start)
    qtbot.mouseMove(view, (start + end) / 2)
    qtbot.mouseMove(view, end)
    qtbot.mouseRelease(view, LEFT, pos=end)


@pytest.mark.parametrize("clips", [0, 0.2], ids=["stills", "clips"])
@pytest.mark.parametrize("by_mouse", [False, True], ids=["keys", "mouse"])
def test_three_picks_rank_four(asking, press, qtbot, clips, by_mouse):
    panel, shown = asking("rankings", clips), []
    for _ in range(3):
        view = panel.view
        qtbot.waitUntil(lambda view=view: view.ready, timeout=20_000)
        shown.append(panel.session.question.items)
        for place in darkest_first(view)[:3]:
            click(qtbot, view, place) if by_mouse else press(str(place + 1))
    assert saved(panel, Kind.RANKING) == [sorted(items, reverse=True) for items in shown]


@pytest.mark.parametrize("clips", [0, 0.2], ids=["stills", "clips"])
@pytest.mark.parametrize("by_mouse", [False, True], ids=["keys", "mouse"])
def test_pairs(asking, press, qtbot, clips, by_mouse):
    panel, shown = asking("pairs", clips), []
    assert panel.title.text().startswith("Which shows more")
    for _ in range(3):
        view = panel.view
        qtbot.waitUntil(lambda view=view: view.ready, timeout=20_000)
        shown.append(panel.session.question.items)
        place = darkest_first(view)[1]
        view._guard._last = 0  # as if the last click was long ago
        click(qtbot, view, place) if by_mouse else press((Key.Key_Left, Key.Key_Right)[place])
    assert saved(panel, Kind.PAIR) == [sorted(items, reverse=True) for items in shown]


def test_a_ranking_is_undone_by_steps_and_corrected_by_dragging(asking, press, qtbot):
    panel = asking("rankings")
    view, (a, b, c, d) = panel.view, panel.session.question.items
    press("12", Key.Key_Backspace, "32")
    assert saved(panel, Kind.RANKING) == [[d, b, c, a]]

    press(Key.Key_Backspace)  # the answer comes back as it was given
    assert (saved(panel, Kind.RANKING), view.order.items) == ([], (0, 2, 1, 3))
    drag(qtbot, view, view.cells[3].center(), view.cells[0].center())
    assert saved(panel, Kind.RANKING) == []
    press(Key.Key_Return)
    assert saved(panel, Kind.RANKING) == [[b, c, a, d]]


def test_cant_tell_is_no_order(asking, press):
    panel = asking("rankings")
    press("2", Key.Key_Down)
    study = read_study(panel.document.path)
    assert study.answers["choice"].tolist() == [Choice.CANT_TELL]
    assert not len(study.evidence(0))


def test_a_clip_is_placed_while_the_next_plays_and_an_early_key_is_answered(asking, press, qtbot):
    panel = asking("rankings", 0.6)
    view, early = panel.view, []

    def place_the_first():
        if not early:
            press("4")
            early.append((view.order.items, view.status.text()))
            press("1")

    view.pictures[1].player.moved.connect(place_the_first, Qt.ConnectionType.QueuedConnection)
    qtbot.waitUntil(lambda: view.ready, timeout=20_000)
    assert early[0][0] == (None,) * 4
    assert "Not yet" in early[0][1]
    assert view.order.items == (0, None, None, None)


def test_a_key_enlarges_each_item_in_turn(asking, press):
    panel = asking("triplets")
    view, small = panel.view, panel.view.pictures[0].width()
    for place in range(3):
        press(Key.Key_Space)
        assert [p.isVisible() for p in view.shown] == [at == place for at in range(3)]
        assert view.pictures[place].width() > 1.7 * small
    press(Key.Key_Escape)
    assert all(p.isVisible() and p.width() == small for p in view.shown)
    assert panel.session.n_mine == 0


@pytest.mark.parametrize("count", [3, 4, 6])
def test_every_order_can_be_given_by_picks_and_reached_by_drags(count):
    for wanted in itertools.permutations(range(count)):
        picked, dragged = Order(count), Order(count)
        for item in wanted[:-1]:
            picked.pick(item)
        for item in range(count - 1):
            dragged.pick(item)
        for slot, item in enumerate(wanted):
            dragged.drop(item, slot)
        assert picked.items == dragged.items == wanted
        assert [picked.response[item] for item in wanted] == list(range(count))[::-1]


@pytest.mark.parametrize("aspect", [0.3, 9 / 16, 1, 16 / 9, 4])
@pytest.mark.parametrize("count", [2, 3, 4, 5, 6])
def test_items_lie_apart_within_the_room_and_no_grid_is_larger(aspect, count):
    room = QRect(QPoint(10, 10), QPoint(1340, 590))
    places = arranged(room, grids(count), aspect, 60)
    boxes = [box for place in places for box in (place.picture, place.caption)]
    assert all(room.adjusted(-2, -2, 2, 2).contains(box) for box in boxes)
    assert not any(a.intersects(b) for a, b in itertools.combinations(boxes, 2))
    uncaptioned = max(
        min(room.width() / across, aspect * room.height() / -(-count // across))
        for across in range(1, count + 1)
    )
    assert places[0].picture.width() > 0.8 * uncaptioned
