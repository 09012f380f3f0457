def choose(view, actions, at):
    return "stand" if sum(view.cup) >= at else "reroll"
