"""The copy of the suite has only the browsers of `uap`, so these few tests stand in for it."""

_TEST = "- user_agent_string: {}\n  family: {}\n"
_VERSION = _TEST + "  major: '{}'\n  minor: '{}'\n  patch:\n"
_DEVICE = _TEST + "  brand: {}\n  model: {}\n"
_WATCH = "atc/1.0 watchOS/5.2 model/Watch4,4 hwp/t8006"
_FILES = {
    "tests/test_ua.yaml": _VERSION.format("Firefox/3.6", "Firefox", 3, 6),
    "tests/test_os.yaml": _VERSION.format(_WATCH, "WatchOS", 5, 2) + "  patch_minor:\n",
    "tests/test_device.yaml": _DEVICE.format(_WATCH, "Apple Watch", "Apple", "Watch4,4")
    + _DEVICE.format("(iPad;)", "iPad", "Apple", "iPad"),
    "test_resources/pgts_browser_list.yaml": _VERSION.format("Opera/7.0", "Opera", 7, 0),
    "test_resources/additional_os_tests.yaml": _VERSION.format("Android 4.1", "Android", 4, 1)
    + "  patch_minor:\n",
}
SAMPLE = {name.partition("/")[2]: f"test_cases:\n{tests}" for name, tests in _FILES.items()}
COUNT = 6


def files(work):
    for name, tests in _FILES.items():
        work.write(f"uap/{name}", f"test_cases:\n{tests}")
    return work.path / "uap"
