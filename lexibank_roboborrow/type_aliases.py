"""Type aliases that several packages share."""

import os

type PathLike = str | os.PathLike[str]
