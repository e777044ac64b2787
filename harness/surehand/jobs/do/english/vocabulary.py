"""The classes of English words that the reading of a request rests on."""

from __future__ import annotations

import re


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def any_of(wanted: frozenset[str]) -> str:
    """Return a pattern for one of these words."""
    return f"(?:{'|'.join(map(re.escape, sorted(wanted)))})"


# Grammar

PRONOUNS = words("it them they this that these those both ours")
PLURALS = words("them they these those both")
ARTICLES = words("a an another")
DETERMINERS = ARTICLES | words("the its their our my your his her every each all any some no half")
SUBJECTS = words("i we you it they there nobody nothing none everyone someone people one")
MODALS = words("should must ought need needs can could would shall")
FINITE = MODALS | words("is are am was were has have had does do did will may might")
RELATIVES = words("that which where whose who whatever whoever what wherever")
INSIDE = words("in of from inside within on under at out off")
TOWARDS = words("to into in under onto inside ->")
NEGATIONS = words("not never")
CONDITIONS = words(
    "if unless when until once except only otherwise eventually someday provided assuming"
)
GRAMMAR = PRONOUNS | DETERMINERS | SUBJECTS | FINITE | RELATIVES | INSIDE | TOWARDS
GRAMMAR |= words(
    "and or with for as by be been being 's , ( ) : me us over up down back there here than too "
    "also just really simply still now then please instead rather well along together else very "
    "two three four five want wants like going so about around through via itself"
)

# What a request can be about

PARAMETERS = words(
    "parameter parameters param params argument arguments arg args kwarg kwargs flag flags option "
    "options switch"
)
LOCALS = words("variable var local temp temporary")
INNER = PARAMETERS | LOCALS
FILES = words("file files module modules script")
FOLDERS = words("package subpackage folder directory")
FUNCTIONS = words("function functions method methods helper helpers utility utilities view")
CLASSES = words("class classes exception exceptions")
DEFINITIONS = FUNCTIONS | CLASSES | words("constant constants definition attribute field")
KINDS = INNER | FILES | FOLDERS | DEFINITIONS
FILLER = GRAMMAR | KINDS
FILLER |= words(
    "called named name static private internal old existing current currently unused dead entire "
    "whole contents code everything new own located defined following top-level directly "
    "explicitly accordingly entirely completely safely properly globally consistently probably"
)
# Pieces of a definition, which no refactoring takes as its subject.
PARTS = words(
    "import imports call calls body line lines comment comments docstring default decorator check "
    "test tests copy loop branch statement return hint hints annotation value logic job"
)
# What follows a refactoring by itself.
DOCUMENTS = words(
    "everything everywhere repo repository project codebase docs documentation comment comments "
    "docstring docstrings readme references mentions occurrences"
)
USERS = DOCUMENTS | words(
    "import imports importer importers importing imported call calls caller callers site sites use "
    "uses usage usages reference referenced refers refer test tests files modules places code "
    "wherever anywhere whatever whoever elsewhere instances invocations"
)

# What can be asked for

RENAMES = words("rename renamed renaming name names named call called spell spelled spelling")
CHANGES = words(
    "change changing replace replacing be become becomes make use go switch refactor turn update "
    "prefer rather about fit -> give"
)
MERGES = words("merge merged merging combine combined consolidate fold join")
MOVES = MERGES | words(
    "move moved moving relocate relocated put place pull pulled split extract extracted break "
    "separate transfer migrate take get shift stick shove lift hoist bring rehome toss promote "
    "carve spin chuck mv gather collect ship belong belongs live lives living go goes "
    "sit sits defined deserve deserves own home"
)
CREATES = words("create creating make add start introduce")
EXTRACTS = MOVES | FUNCTIONS | words("factor turn make wrap")
INLINES = words("inline inlined inlining")
DELETES = words(
    "delete deleted deleting remove removed removing drop dropped dropping rid rm lose kill "
    "nuke axe eliminate erase scrap purge ditch trash bin prune retire rip"
)
ADDS = words(
    "add adding added introduce give take takes accept accepts get gets gain need needs extend "
    "have has support supports receive receives new want include"
)
SWAPS = words("swap swapped flip switch reverse")
ORDERS = SWAPS | words("reorder order first last before after ahead behind end")
PASSES = words(
    "pass passes passing passed set setting use using turn switch enable disable explicit "
    "explicitly supply call calls called caller callers"
)
USES = words(
    "call calls calling caller callers called use uses using used usage usages references "
    "referenced refs import imports imported importing depends depend read reads"
)
FOLLOWS = words(
    "update updating updated fix fixing fixed adjust adjusting adjusted change changed modify "
    "correct ensure ensuring make making check verify point import reflect reflected propagate "
    "follow follows forget have refactor replace apply switch keep use refer match work continue "
    "be go do need rewritten repoint clean remember"
)
KEEPS = words("keep keeping leave leaving left stay stays remain remains preserve retain maintain")
TIDIES = words(
    "refactor reorganize reorganise organize organise restructure standardize standardise improve "
    "simplify clean tidy split break modularize clarify enhance streamline slim start consolidate"
)
# The verbs of a reason, as in "to reflect its purpose".
PURPOSES = words(
    "better more improve reflect match avoid reduce clarify align enhance indicate allow control "
    "mark say describe mirror signal show help prepare keep"
)
# Changes to what code does. No refactoring makes them, so none of these is ever passed over.
BEHAVIOURS = words(
    "raise raises return returns log logs print prints retry retries cache caches memoize handle "
    "handles validate validates throw throws skip skips convert port rewrite implement optimize "
    "optimise wrap bump upgrade sort format commit deprecate document encapsulate write await "
    "store stored warn catch copy undo revert"
)
VERBS = MOVES | CREATES | INLINES | DELETES | SWAPS | KEEPS | TIDIES | BEHAVIOURS | FOLLOWS
VERBS |= words(
    "rename renaming call name spell give extend reorder pass set turn enable disable factor "
    "prefix mark run rerun let show list find tell changing replacing adding assign"
)
VERBS -= words(
    "left own home defined separate need belong belongs deserve deserves lives goes sits"
)
VERBS -= {each for each in VERBS if each.endswith(("ed", "s")) and each != "pass"}
