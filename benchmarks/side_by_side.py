"""newsvane and its peers, in turns, on the same input and cores. Every run is a whole process.

Usage: python -m benchmarks.side_by_side [labelling] [polling] [end_to_end]
"""

import re
import sys
from collections import defaultdict
from functools import partial
from itertools import cycle, islice
from operator import sub

from benchmarks import peers
from benchmarks.kit import (
    CACHE,
    ROUNDS,
    ratios,
    real_feeds,
    real_headlines,
    scratch_site,
    spread,
    timed,
)
from tests.loopback import Reply
from tests.site import COMMAND

PEER = [sys.executable, "-m", "benchmarks.peers"]
HEADLINES = 3000
FEEDS = 200


def prepared(name):
    folder = CACHE / name.replace("/", "--")
    if not (folder / "int8.onnx").exists():
        timed([*PEER, "prepare", name, folder])
    return folder


def labelling():
    bert, distilbert = prepared(peers.BERT), prepared(peers.DISTILBERT)
    # English alone: the peers' tokenizer would cut Turkish into twice as many pieces.
    # And none that we trained on, since those would leave the encoder sooner.
    unseen = islice(cycle(real_headlines("en_valid", "en_test")), HEADLINES)
    (file := CACHE / "headlines.txt").write_text("\n".join(unseen))
    commands = {
        "newsvane label": [*COMMAND, "label", "--input", file, "--format", "csv"],
        "BERT-base, int8 ONNX": [*PEER, "onnx_int8", bert, file],
        "DistilBERT, int8 ONNX": [*PEER, "onnx_int8", distilbert, file],
        "BERT-base, pipeline": [*PEER, "pipeline", bert, file],
    }
    walls = defaultdict(list)
    for _ in range(ROUNDS):
        for name, command in commands.items():
            walls[name].append(timed(command, CACHE).wall)
    print(f"Labelling {HEADLINES} real English headlines")
    for name, times in walls.items():
        rate = spread([HEADLINES / wall for wall in times], " a second")
        print(f"  {name}: {rate}; we are {ratios(times, walls['newsvane label'])} as fast")


def publish(site, documents, conditional=False, **settings):
    def answer(document, request):
        tag = f'"{len(document)}"'
        if conditional and request.headers["If-None-Match"] == tag:
            return Reply(status=304)
        return Reply(document, headers={"ETag": tag})

    urls = [site.server.serve(f"feed{n}", partial(answer, d)) for n, d in enumerate(documents)]
    (site.folder / "urls.txt").write_text("\n".join(urls))
    site.save(feeds=[{"url": url} for url in urls], polling={}, **settings)


def with_new_item(document, number):
    def new(first):
        if first[1] == b"item":
            return (
                b"<item><title>News %d</title><guid>new-%d</guid></item>" % (number, number)
                + first[0]
            )
        return b"<entry><title>News %d</title><id>new-%d</id></entry>" % (number, number) + first[0]

    return re.sub(rb"<(item|entry)[\s>]", new, document, count=1)


def polling():
    documents, ours, theirs = real_feeds(FEEDS), defaultdict(list), defaultdict(list)
    phases = {
        "the first time": (documents, False),
        "unchanged, sent again": (documents, False),
        "unchanged, 304": (documents, True),
        "one new item in each": ([with_new_item(d, n) for n, d in enumerate(documents)], False),
    }
    for _ in range(ROUNDS):
        # One feed gives the cost of starting up, which a daemon pays once.
        for count in (FEEDS, 1):
            with scratch_site() as site:
                for phase, (served, conditional) in phases.items():
                    publish(site, served[:count], conditional, role="poll")
                    ours[phase, count].append(timed([*COMMAND, "run", "--once"], site.folder).cpu)
                    theirs[phase, count].append(
                        timed([*PEER, "reader", "urls.txt"], site.folder).cpu
                    )
    print(f"CPU to poll and store {FEEDS} real feeds: ours, reader's, and the ratio")
    for phase in phases:
        whole = ours[phase, FEEDS], theirs[phase, FEEDS]
        net = [list(map(sub, cpu[phase, FEEDS], cpu[phase, 1])) for cpu in (ours, theirs)]
        for kind, (a, b) in {"with": whole, "without": net}.items():
            print(f"  {phase}, {kind} start-up: {spread(a)}, {spread(b)}, {ratios(a, b)}")


def end_to_end():
    documents = real_feeds(135)
    race(documents)
    # The script guesses at titles in other languages and we do not, so race without them too.
    race(readable(documents))


def readable(documents):
    """The documents of which we can read nine tenths."""
    with scratch_site() as site:
        publish(site, documents)
        timed([*COMMAND, "run", "--once"], site.folder)
        foreign = site.rows(
            "SELECT feeds.id - 1 FROM results JOIN feeds ON name = feed"
            " GROUP BY feed HAVING avg(label = 'unreadable') > 0.1"
        )
    return [document for index, document in enumerate(documents) if (index,) not in foreign]


def race(documents):
    bert, ours, theirs = prepared(peers.BERT), [], []
    for _ in range(ROUNDS):
        with scratch_site() as site:
            publish(site, documents)
            ours.append(timed([*COMMAND, "run", "--once"], site.folder))
            theirs.append(timed([*PEER, "script", bert, "urls.txt"], site.folder))
            [(rows, refused)] = site.rows("SELECT count(*), sum(label = 'unreadable') FROM results")
    print(f"{len(documents)} real feeds to {rows} labelled rows, {refused} of them unreadable")
    for measure, unit in (("wall", " s"), ("megabytes", " MB")):
        a, b = ([getattr(cost, measure) for cost in costs] for costs in (ours, theirs))
        print(f"  {spread(a, unit)} against the script's {spread(b, unit)}: {ratios(b, a)} less")


if __name__ == "__main__":
    CACHE.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[1:] or ("labelling", "polling", "end_to_end"):
        globals()[name]()
