"""spark-submit [its options] jobs/train.py LABELLED... --output BUNDLE"""

from ner.cli import main

if __name__ == "__main__":
    main("train")
