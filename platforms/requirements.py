"""Print what the package and the named extras require, for an install on another platform."""

import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = [line for extra in sys.argv[1:] for line in project["optional-dependencies"][extra]]
others = [line for line in extras if not line.startswith(project["name"])]
# Another release of HDF5 may lay the same table out differently.
print(*project["dependencies"], *others, f"h5py=={version('h5py')}", sep="\n")
