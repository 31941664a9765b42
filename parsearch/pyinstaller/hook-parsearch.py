"""PyInstaller runs this while it builds, and reads these names."""

from PyInstaller.utils.hooks import collect_submodules, copy_metadata

hiddenimports = collect_submodules("parsearch", lambda name: not name.startswith("parsearch.pyinstaller"))
excludedimports = ["dask", "distributed", "matplotlib"]  # unless the application imports them itself
datas = copy_metadata("parsearch") + copy_metadata("numpy")  # for the list of games, and the cache's key
module_collection_mode = "pyz+py"  # the source is part of that key too
