"""Backward compatibility with release 0.2.0, tested through the public interface alone.

`generate.py` recorded release_0_2_0/ by running that release. A failure is a breaking change: never regenerate the
files from a later version. The modules that `generate.py` imports use relative imports, so that it can run with the
repository root off `sys.path`.
"""
