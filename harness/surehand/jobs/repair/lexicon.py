"""English word lists for the guards. A word that is in none of them must survive a repair."""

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

# A rewording may add or drop these: grammar, courtesy and padding.
LIGHT = _listed(
    """a an the this that these those it its they them their there here he him his she her i me
    my we us our you your one ones who whom whose which what when where while how is are was were
    be been being am do does did done has have had having will would can could shall get gets got
    of to in on at by for from with as into onto about and but so then than also too just very
    really quite rather such own please kindly thanks thank again already actually basically
    simply indeed thing things fact case way order regard regards respect terms purpose means
    made make makes performed carried"""
)

# A sentence that opens with one of these says itself that it adds nothing.
RESTATING = (
    "in other words", "that is to say", "to repeat", "to reiterate", "as mentioned", "as noted",
    "as stated", "as i said", "as we said", "put differently", "put another way", "once again",
    "once more", "again",
)  # fmt: skip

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

# Those, and sneers and hype.
CHARGED = COARSE | _listed(
    """dumb fool fools foolish incompetent clueless lazy sloppy pathetic ridiculous absurd useless
    worthless hopeless garbage trash rubbish junk darn hell heck
    bloody sucks suck sucked ugh duh meh jeez geez
    nonsense terrible horrible awful atrocious lousy disgusting embarrassing shameful disgrace
    hate annoying whining whine bother bothered loser losers jerk clown clowns genius silly
    ugly mess joke shut obviously frankly honestly seriously literally totally utterly absolutely
    whatever btw tbh imo yo hey bro guys folks buddy pal gonna wanna
    gotta kinda sorta dunno yeah yep nope nah ya yall cool awesome amazing incredible
    insane insanely crazy epic wow yay woohoo oops whoops yikes blazing blazingly revolutionary
    magical fantastic unbelievable mindblowing rocks busted borked screwed nuke nuked"""
)

NO_NAME = LIGHT | CHARGED | frozenset(LOGIC)
