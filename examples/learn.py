"""Train a small network to play White, and score it and a random player against exact values.

    python examples/learn.py

This first builds any missing tables of up to five pieces, and takes about a minute. A player is any
function from N × 16 boards, with White to move, to N indices of `MOVES`.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from tablebase import (
    BLACK,
    MOVES,
    WHITE,
    Tablebase,
    board_keys,
    build,
    legal_move_mask,
    play_moves,
    sample_boards,
)

Player = Callable[[np.ndarray], np.ndarray]

PIECES, BOARDS, EPOCHS, GAMES, MOST_PLIES = 5, 500_000, 5, 5000, 100
WIDTHS, BATCH, LEARNING_RATE = (160, 384, 384, len(MOVES)), 512, 0.003
CODES = np.array([1, 2, 3, 4, 5, -1, -2, -3, -4, -5], np.int8)
NEVER = np.float32(-1e9)  # the score of a move that is ruled out
GROUPS = {
    "win in 1": [1],
    "win in 3": [3],
    "win in 5": [5],
    "win in 7-11": range(7, 12),
    "win in 13-25": range(13, 26),
    "win in 27+": range(27, 254),
    "draw": [0],
}


def clean_split(tables: Tablebase, count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Return training boards, and about a tenth as test boards.

    The keys put a position and all its images on the same side, in this sample and in any other.
    Three positions in four are won on ply 1. A tenth are enough to learn to take the queen.
    """
    shares = [(1, count // 10), (set(range(-254, 254)) - {1}, count - count // 10)]
    parts = [
        sample_boards(tables, n, pieces=PIECES, dtq=dtq, distinct=True, seed=1)[0]
        for dtq, n in shares
    ]
    boards = rng.permutation(np.concatenate(parts))
    is_test = board_keys(boards) % 10 == 0
    return [boards[~is_test], boards[is_test]]


def best_moves(tables: Tablebase, boards: np.ndarray, turn: bool) -> np.ndarray:
    return tables.probe_moves(boards, turn) == tables.probe_boards(boards, turn)[:, None]


def random_choice(allowed: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Pick one of each row's allowed moves."""
    return (rng.random(allowed.shape, np.float32) + allowed).argmax(axis=1)


class Network:
    """Fully connected layers, trained by Adam to put their probability on the best moves."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.weights = [
            rng.normal(0, n**-0.5, (n + 1, m)).astype(np.float32) for n, m in pairwise(WIDTHS)
        ]

    def layers(self, boards: np.ndarray) -> list[np.ndarray]:
        """Return the input of each layer, and last the scores of the legal moves."""
        values = [(boards[:, :, None] == CODES).reshape(len(boards), -1).astype(np.float32)]
        for weights in self.weights:
            values[-1] = np.maximum(values[-1], 0)
            values.append(values[-1] @ weights[:-1] + weights[-1])
        return [*values[:-1], np.where(legal_move_mask(boards), values[-1], NEVER)]

    def play(self, boards: np.ndarray) -> np.ndarray:
        return self.layers(boards)[-1].argmax(axis=1)

    def gradients(self, boards: np.ndarray, is_best: np.ndarray) -> list[np.ndarray]:
        *inputs, scores = self.layers(boards)
        error = (softmax(scores) - softmax(np.where(is_best, scores, NEVER))) / len(boards)
        gradients = []
        for values, weights in zip(reversed(inputs), reversed(self.weights), strict=True):
            gradients.insert(0, np.vstack([values.T @ error, error.sum(axis=0)]))
            error = (error @ weights[:-1].T) * (values > 0)
        return gradients

    def train(
        self, boards: np.ndarray, is_best: np.ndarray, epochs: int, rng: np.random.Generator
    ) -> None:
        order = np.concatenate([rng.permutation(len(boards)) for _ in range(epochs)])
        batches = np.array_split(order, len(order) // BATCH)
        means, squares = ([np.zeros_like(each) for each in self.weights] for _ in range(2))
        for step, rows in enumerate(batches):
            rate = LEARNING_RATE * min(step / 100, 1 - step / len(batches))
            for layer, gradient in enumerate(self.gradients(boards[rows], is_best[rows])):
                means[layer] += 0.1 * (gradient - means[layer])
                squares[layer] += 0.01 * (gradient**2 + 1e-16 - squares[layer])
                self.weights[layer] -= rate * means[layer] / np.sqrt(squares[layer])


def softmax(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
    return powers / powers.sum(axis=1, keepdims=True)


def score_moves(tables: Tablebase, player: Player, boards: np.ndarray) -> dict[str, np.ndarray]:
    """By the length of the win: how often the move keeps the result, and how often the distance."""
    distances = tables.probe_boards(boards)
    after = tables.probe_moves(boards)[np.arange(len(boards)), player(boards)]
    keeps = np.stack([np.sign(after) == np.sign(distances), after == distances], axis=1)
    return {name: keeps[np.isin(distances, dtq)].mean(axis=0) for name, dtq in GROUPS.items()}


def play_games(tables: Tablebase, player: Player, boards: np.ndarray, seed: int) -> np.ndarray:
    """Play White from each board against perfect play. Give 1 for a win, -1 for a loss, else 0."""
    rng = np.random.default_rng(seed)
    results, games = np.zeros(len(boards), int), np.arange(len(boards))
    for ply in range(MOST_PLIES):
        turn = (WHITE, BLACK)[ply % 2]
        if turn == WHITE:
            moves = player(boards)
        else:
            moves = random_choice(best_moves(tables, boards, turn), rng)
        boards = play_moves(boards, moves, turn)
        has_lost = ~legal_move_mask(boards, not turn).any(axis=1)  # It has no queen, or no move.
        results[games[has_lost]] = 1 if turn == WHITE else -1
        boards, games = boards[~has_lost], games[~has_lost]
        if not len(games):
            break
    return results


def score_games(tables: Tablebase, player: Player, boards: np.ndarray) -> tuple[float, float]:
    """Return the share of wins of three plies or more that it converts, and of draws it holds."""
    distances = tables.probe_boards(boards)
    won, drawn = (
        play_games(tables, player, boards[rows][:GAMES], seed=1)
        for rows in (distances > 1, distances == 0)
    )
    return (won == 1).mean(), (drawn == 0).mean()


def main(count: int = BOARDS, epochs: int = EPOCHS) -> dict[str, dict[str, np.ndarray]]:
    tables, rng = Tablebase(build(pieces=PIECES, progress=True).folder), np.random.default_rng(1)
    training, test = clean_split(tables, count, rng)
    network = Network(rng)
    network.train(training, best_moves(tables, training, WHITE), epochs, rng)
    players = {
        "network": network.play,
        "random": lambda boards: random_choice(legal_move_mask(boards), rng),
    }

    print(f"{len(training):,} training and {len(test):,} test boards of up to {PIECES} pieces\n")
    scores = {name: score_moves(tables, player, test) for name, player in players.items()}
    print(f"{'':13}{'Keeps the result':>20}{'Keeps the distance':>20}")
    print(f"{'':13}" + 2 * "".join(f"{name:>10}" for name in players))
    for group in GROUPS:
        shares = np.transpose([scores[name][group] for name in players]).flat
        print(f"{group:13}" + "".join(f"{share:10.1%}" for share in shares))
    print(f"\nAgainst perfect play, in up to {GAMES:,} games of each kind and {MOST_PLIES} plies:")
    for name, player in players.items():
        converted, held = score_games(tables, player, test)
        print(f"{name:8} converts {converted:6.1%} of its wins, and holds {held:6.1%} of its draws")
    return scores


if __name__ == "__main__":
    main()
