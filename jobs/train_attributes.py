"""spark-submit [its options] jobs/train_attributes.py EXAMPLES... --output BUNDLE"""

from ner.cli import main

if __name__ == "__main__":
    main("attributes", "train")
