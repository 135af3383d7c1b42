from ._portable import *  # noqa: F403
