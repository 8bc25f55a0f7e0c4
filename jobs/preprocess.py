"""spark-submit [its options] jobs/preprocess.py INPUT... --output URI"""

from ner.cli import main

if __name__ == "__main__":
    main("preprocess")
