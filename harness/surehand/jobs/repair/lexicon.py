"""English word lists for the guards. A change to any other word is put to the user."""

from __future__ import annotations


def _listed(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words that turn a statement, each mapped to what it does. Synonyms share a value.
LOGIC = {
    word: group.split()[0]
    for group in (
        "not no never none nothing nobody neither nor without",
        "only", "unless except", "if whether", "before until", "after", "or", "must", "should",
        "may might", "all every each always", "more above over", "less fewer below under",
        "most", "least", "off", "because",
    )
    for word in group.split()
}  # fmt: skip

NUMBERS = _listed(
    """zero two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty
    sixty hundred thousand million billion half twice"""
)

# A rewording may add or drop these without a question.
LIGHT = _listed(
    """a an the this that these those it its they them their there who whom whose which what when
    where how is are be been being am do does has have of to in on at by for from with as into
    and so then than also just very really please"""
)

VAGUE = _listed(
    """it its they them their this that these those he him his she her one ones there thing things
    stuff something someone somebody somewhere sometime somehow some soon later recently several
    few many various bit while shortly eventually former latter other usual"""
)

# Insults, swearing and slang that have no innocent sense, as `garbage` and `lazy` do.
COARSE = _listed(
    """idiot idiots idiotic stupid stupidly stupidity moron morons moronic imbecile brainless crap
    crappy damn damned dammit freaking frigging fuck fucking shit shitty wtf lol lmao rofl omg
    dude dudes"""
)

# Those, and slang and hype.
CHARGED = COARSE | _listed(
    """incompetent clueless pathetic ridiculous darn heck bloody sucks ugh duh meh jeez obviously
    frankly honestly totally utterly btw tbh imo yo hey bro guys kinda sorta awesome insanely
    blazingly wow yay oops yikes"""
)

NO_NAME = LIGHT | CHARGED | frozenset(LOGIC) | {"i", "we", "you"}
