"""spark-submit [its options] jobs/cluster.py URI --output BUNDLE"""

from ner.cli import main

if __name__ == "__main__":
    main("cluster")
