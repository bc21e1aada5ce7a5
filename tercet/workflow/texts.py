"""Every text that an annotator reads, in English. A lead may replace each: see `sitting.wording`.

None depends on a number's grammar, or is put together from parts of sentences.
"""

from enum import Enum


class Text(Enum):
    TRIPLET = "In {construct}, is the reference more like A or B?"
    PAIR = "Which shows more {construct}?"
    RANKING = "Put these in order, from least {construct} to most"
    SORT = "Put together those that are alike in {construct}"
    FREE_SORT = "Sort these by one way in which they differ"
    LOW = "Low: {low}"
    HIGH = "High: {high}"
    SORT_HINT = "Drag each to a bin, or press 1 to {sort_bins}. ⊘ is for what is not ratable."
    REFERENCE = "Reference"
    A = "A"
    B = "B"
    LEAST = "Least"
    MOST = "Most"
    CANT_TELL = "Can't tell"
    NOT_RATABLE = "Not ratable"
    UNDO = "Undo"

    PICTURES = "pictures"
    CLIPS = "clips"
    TRIPLET_TASK = (
        "You will get three {things}: a reference, A and B. Choose the one that is more like the "
        "reference in {construct}. Ignore everything else."
    )
    PAIR_TASK = (
        "You will get two {things}, A and B. Choose the one that shows more {construct}. "
        "Ignore everything else."
    )
    SOME_PAIRS = (
        "Now and then you will get only A and B. Then choose the one with more {construct}."
    )
    RANKING_TASK = (
        "You will put {ranking_size} {things} at a time in order of {construct}. "
        "Ignore everything else."
    )
    SORT_TASK = "You will sort {sort_size} {things} at a time into up to {sort_bins} bins."
    SORT_RULE = "Put together those that are alike in {construct}, and ignore everything else."
    FREE_SORT_RULE = "Each time, pick one way in which they differ, and sort by that alone."
    ANY_BINS = "The order of the bins does not matter, and some may stay empty."
    ENDS = "It runs from {low} to {high}."
    HOW_TO_CHOOSE = (
        "Press {key_left} for A, {key_right} for B, {key_cant_tell} if you can't tell, and "
        "{key_undo} to undo. Many are close calls: go by your first impression."
    )
    HOW_TO_RANK = (
        "Click the one that shows least, or press its key, and then the next. The last takes care "
        "of itself. Drag one to correct the order, press {key_cant_tell} if you can't tell at all, "
        "and {key_undo} to undo. Many are close calls: go by your first impression."
    )
    HOW_TO_RANK_SOUNDS = (
        "Choose “Put next” on the one that shows least, and then on the next. Playing one again "
        "never places it. Drag one to correct the order, and end with “Done”. Many are close "
        "calls: go by your first impression."
    )
    SORT_CONTROLS = (
        "Drag a picture to a bin, or press the bin's number; 0 takes it back. Arrows move, and "
        "Shift selects several. Space or a double click shows it larger, or plays it. "
        "Enter finishes."
    )
    HOW_TO_MARK = "If one cannot be judged, say because nobody is in it, mark it as not ratable."
    EXAMPLES = "Examples, with their values"

    WHO = "Who is answering?"
    YOUR_NAME = "Your name or code"
    NEEDS_NAME = "Type a name of up to 200 characters."
    SAME_NAME = "Use the same name each time, to go on where you stopped."
    START = "Start"
    ABOUT = "Questions about"
    WHATEVER = "Whatever is next"
    LEAVE = "Leave annotator mode"
    NOT_YOURS = "This pack is for {name}. Ask the study's lead for your own."
    CONSENT = "Before you start"
    AGREE = "I agree"
    DECLINE = "I do not agree"
    WELCOME = "Welcome, {name}"
    WELCOME_BACK = "Welcome back, {name}"
    NEXT_CONSTRUCT = "Now about {construct}"
    PRACTICE_FIRST = "First you get some practice."
    BEGIN = "Begin"
    SOUND_CHECK = "Sound check"
    SET_VOLUME = "Play the sample, and set a comfortable volume. Use headphones if you can."
    PLAY_SAMPLE = "Play the sample"
    VOLUME = "Volume"
    HEARD = "I can hear it"

    PRACTICE = "Practice, {count} to go"
    FIRST_IMPRESSION = "That is all there is to it: go by your first impression."
    CORRECT = "Correct."
    LOOK_AGAIN = "Look again."
    NEARER = "Here {side} is more like the reference."
    MORE = "Here {side} shows more {construct}."
    RANKED_LAST = "Those that plainly show more {construct} come last."
    SORTED_APART = "Those that plainly differ belong in different bins."
    CONTINUE = "Continue"
    PRACTICE_OVER = "That was the practice"
    FROM_NOW_ON = "From now on your answers count, and you get no feedback."
    NEW_KIND = "Another kind of question"
    INSTRUCTIONS = "Instructions"

    PROGRESS = "Progress"
    SO_FAR = "Answers: {count}"
    OF_QUOTA = "{count} of {quota} answers"
    PAUSE = "Pause"
    PAUSED = "Paused"
    BREAK = "Time for a break"
    SAVED = "All your answers so far are saved."
    REST = "Rest your eyes, and go on when you are ready."
    GO_ON = "Go on"
    STOP = "Stop for now"
    THANKS = "Thank you"
    ALL_DONE = "You have answered all your questions on this."
    TIME_UP = "The time for this sitting is up."
    LATER = "You can go on later under the same name."
    GIVEN = "Answers in this sitting, all saved: {count}."
    NEXT_SET = "Go on to the next set"
    FINISH = "Finish"
    HOW_TO_OPEN = (
        "Keep this folder whole. Open {file} in Tercet, and answer. It saves your answers."
    )
    SEND_BACK = "When you are done, please send the file {file} to {send_to}."
    THE_LEAD = "whoever asked you to take part"

    # Only in a browser.
    NOT_YOU = "Not you?"
    PROLIFIC_ID = "Your Prolific ID"
    HOW_TO_CHOOSE_BY_TOUCH = (
        "Tap A or B, or “Can't tell”. ⊘ means not ratable, and where there is a picture, ⤢ shows "
        "it larger. Many are close calls: go by your first impression."
    )
    HOW_TO_RANK_BY_TOUCH = (
        "Tap the one that shows least, and then the next. The last takes care of itself. Drag one "
        "to correct the order. ⤢ shows a picture larger, and ⊘ means not ratable. Many are close "
        "calls: go by your first impression."
    )
    CHECK_ORDER_BY_TOUCH = "Drag to correct the order, and tap “Done”."
    PLAY = "Play"
    SHOW_LARGER = "Show larger"
    YOUR_NUMBER = "The number that you were given, from 1 to {people}"
    DECLINED = "Nothing was recorded. You can close this page."
    KEPT_HERE = "Your answers are kept in this browser, but have not reached anyone yet."
    IN_FILE = "Your answers are in a file among your downloads, but have not reached anyone yet."
    UNSENT = "Answers that have not been sent: {count}. If that stays so, save them as a file."
    SAVE_FILE = "Save my answers as a file"
    NOT_KEPT = "This browser cannot keep your answers. Save them as a file before you close it."
    SENDING = "Your answers are being sent. Keep this page open."
    PRESS_FINISH = "That was the last question. Choose “Finish” to hand in your answers."
    NOT_LATER = "If you close this page, you may not be able to go on."
    RETURN_SUBMISSION = "If you are leaving the study, please return your submission on Prolific."
    OTHER_TAB = "You have gone on in another tab"
    NO_SERVER = "The study's server does not respond"
    WITHOUT_SERVER = "Try again. You can also go on without it, and send your answers as a file."
    SKIP = "Skip it"
    NOT_PLAYED = "This clip cannot be played."
    LOADING = "Loading…"
    NOT_LOADED = "Something could not be loaded. Check your connection: this page keeps trying."
    TAP_TO_PLAY = "Press ► to play the clip."

    WATCH_ALL = "Let all the clips play, then answer."
    NOT_YET = "Not yet: let all the clips play first."
    ANSWER_NOW = "Answer now, or play one again with its ► key."
    PLAYING = "Playing"
    ENLARGE = "{key} shows one larger."
    ENLARGED = "{key} shows the next, and Esc all."
    PICK_FIRST = "Start with the one that shows least."
    PICK_NEXT = "Which comes next?"
    PUT_NEXT = "Put next"
    CHECK_ORDER = "Drag to correct the order, and press Enter."
    NO_SOUND = "These clips have sound, but this computer has no audio output."
    HOW_TO_SORT = "How to sort"
    SORT_EXAMPLE = "For example: sorting by shape, whatever the size"
    LARGER = "Press a bin's number. Space or a click closes this."
    TO_SORT = "{count} to sort"
    ALL_SORTED = "All sorted"
    UNSORTED = "Picture {number} of {count}, not sorted"
    IN_BIN = "Picture {number} of {count}, in bin {bin}"
    DONE = "Done"
    CLOSE = "Close"

    KEY_SPACE = "Space"
    KEY_BACKSPACE = "Backspace"
    KEY_DEL = "Del"
    KEY_PGUP = "PgUp"
    KEY_PGDOWN = "PgDown"
    KEY_ENTER = "Enter"
    KEY_ESC = "Esc"

    NOT_SAVED = "This answer is not saved yet. {cause}"
    TRY_AGAIN = "Try again"
    ELSEWHERE = "Save elsewhere…"
    # Each of these is a title, and then advice.
    NONE_LEFT = "No questions are left\nEvery possible question has been answered."
    UNREADABLE = "The pictures cannot be read\nDelete the study's .media folder, and reopen it."
    NOT_READY = "The pictures are not ready\nTercet is making them from the video."
    MISSING = "The pictures are missing\n{cause}"
    CANCELLED = "Making them was cancelled."


type Sentences = tuple[Text, ...]
