"""PyInstaller runs this while it builds, and reads these names."""

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

hiddenimports = collect_submodules("parsearch", lambda name: not name.startswith("parsearch.pyinstaller"))
excludedimports = ["dask", "distributed", "matplotlib", "tornado"]  # unless the application imports them
datas = copy_metadata("parsearch") + copy_metadata("numpy")  # for the list of games, and the cache's key
datas += collect_data_files("parsearch.view")
module_collection_mode = "pyz+py"  # the source is part of that key too
