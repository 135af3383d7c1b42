"""Realistic bugs, each as edits to the text of the plain solution in data/."""

from itertools import product

from support import ROOT

SOLUTION = ROOT / "data" / "solution.py"
SIDES = {"White": "white", "Black": "not white"}
OPTIONS = "list(moves(own, other, white))"
SEARCH = "def read_side("
SLIDE = "while 0 <= x < 4 and 0 <= y < 4 and (x, y) not in own:"
STOP = 'if kind == "N" or (x, y) in other:'
KINDS = 'kinds = "RBN" if ahead == (3 if white else 0) else "P"'
PUSH = "if (file, ahead) not in own and (file, ahead) not in other:"
ASK = "white_wins(white, black, True, m)"


def source(edits):
    text = SOLUTION.read_text()
    for old, new in edits:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def without(condition):
    """Drop the moves of piece `p` from `a` to `b`, arriving as `k`, that meet the condition."""
    moves = "(a, b, k) for a, b, k in moves(own, other, white) for p in [own[a]]"
    return [(OPTIONS, f"[{moves} if not ({condition})]")]


def remembering(key):
    memo = f"""
memo, search = {{}}, white_wins
def white_wins(own, other, white, plies):
    key = {key}
    if key not in memo:
        memo[key] = search(own, other, white, plies)
    return memo[key]
"""
    return [(SEARCH, memo + SEARCH), (ASK, f"(memo.clear() or {ASK})")]


def bugs_of_one_side(side):
    yield "no pawn step", without(f"{side} and p == 'P' and a[0] == b[0]")
    for kind, step in product("RBN", ("==", "!=")):
        promotion = f"{side} and p == 'P' and k == '{kind}' and a[0] {step} b[0]"
        yield f"no promotion to {kind} with files {step}", without(promotion)
    for kind, way in product("QRBNP", "<>"):
        yield f"{kind} never goes {way}", without(f"{side} and p == '{kind}' and b[0] {way} a[0]")
    for kind in "QRB":
        far = "max(abs(a[0] - b[0]), abs(a[1] - b[1])) == 3"
        yield f"{kind} stops short", without(f"{side} and p == '{kind}' and {far}")
        only = f"{side} and kind == '{kind}'"
        yield f"{kind} passes enemies", [(STOP, f"{STOP[:-1]} and not ({only}):")]
    for kind in "QRBN":
        friend = f"((x, y) not in own or {side} and kind == '{kind}' and own[x, y] != 'Q'):"
        edits = [("(x, y) not in own:", friend), (STOP, f"{STOP[:-1]} or (x, y) in own:")]
        yield f"{kind} takes friends", edits
    promoting = f"{KINDS}\n    if {side} and kinds != 'P': kinds = "
    yield "promotes to a queen", [(KINDS, promoting + "'Q'")]
    yield "never promotes", [(KINDS, promoting + "'P'")]
    yield "pawn takes ahead", [(PUSH, f"if (file, ahead) not in own and {side} or {PUSH[3:]}")]
    empty = f"if (side, ahead) in other or {side} and 0 <= side < 4 and (side, ahead) not in own]"
    yield "pawn slants without taking", [("if (side, ahead) in other]", empty)]
    double = f"""if {side} and rank == (0 if white else 3) and (file, ahead) in targets:
        if (far := (file, 2 * ahead - rank)) not in own | other: targets.append(far)
    """
    yield "double step", [(KINDS, double + KINDS)]
    passing = f"{OPTIONS} + [(a, a, k) for a, k in own.items() if {side} and k == 'Q']"
    yield "may pass", [(OPTIONS, passing)]
    yield "only captures late", without(f"{side} and plies < 4 and b not in other")
    yield "keeps twelve moves", [(OPTIONS, f"{OPTIONS}[: 12 if {side} else 99]")]


BOARD = "frozenset(own.items()), frozenset(other.items())"
STALE_ANSWERS = [
    (SEARCH, f"known = {{}}\n{SEARCH}"),
    (ASK, f"known.setdefault((frozenset(white.items()), frozenset(black.items())), {ASK})"),
]
BUGS = {
    f"{colour}: {name}": edits
    for colour, side in SIDES.items()
    for name, edits in bugs_of_one_side(side)
} | {
    "a knight's jump is mistyped": [("(-2, 1), (-1, 2)]", "(-2, 1), (-2, 1)]")],
    "may promote to a queen too": [('"RBN"', '"QRBN"')],
    "promotes a rank early": [("(3 if white else 0)", "(2 if white else 1)")],
    "pawns all go up": [("(1 if white else -1)", "1")],
    "pawns take round the edge": [("(file - 1, file + 1)", "((file - 1) % 4, (file + 1) % 4)")],
    "the board has a fifth file": [(SLIDE, SLIDE.replace("x < 4", "x <= 4"))],
    "rank 1 is out of bounds": [(SLIDE, SLIDE.replace("0 <= y", "0 < y"))],
    "a lone queen gives up": [(ASK, f"(w > 1 or b < 4 or m < 3) and {ASK}")],
    "a lone queen is always caught": [(ASK, f"(b == 1 and w > 3 and m > 4) or {ASK}")],
    "m is one more": [(ASK, ASK.replace("m)", "m + 1)"))],
    "m is one less": [(ASK, ASK.replace("m)", "m - 1)"))],
    "m is at most four": [(ASK, ASK.replace("m)", "min(m, 4))"))],
    "six means seven": [(ASK, ASK.replace("m)", "m + (m == 6))"))],
    "the taken piece stays": [("left.pop(target, None)", "pass")],
    "a capture is not undone": [("dict(own), dict(other)", "dict(own), other")],
    "a promotion is not undone": [("moved[target] = kind", "moved[target] = own[origin] = kind")],
    "memo without depth": remembering(f"{BOARD}, white"),
    "memo without kinds": remembering("frozenset(own), frozenset(other), plies"),
    "answers kept for another m": STALE_ANSWERS,
    "the first piece is the queen": [
        ("range(count)]", "range(count)]; pieces[0] = 'Q', *pieces[0][1:]")
    ],
    "six pieces a side": [("in pieces}", "in sorted(pieces, key=lambda p: p[0] != 'Q')[:6]}")],
    "a second rook is lost": [("in pieces}", "in {p[0] == 'R' or p: p for p in pieces}.values()}")],
}
