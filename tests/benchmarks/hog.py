"""Two-player Hog in plain Python, as someone would solve it who had only this game in mind."""


def first_share(goal=100, most=10):
    throws, sums = [], {0: 1.0}
    for _ in range(most):
        more = {}
        for total, chance in sums.items():
            for face in range(2, 7):
                more[total + face] = more.get(total + face, 0.0) + chance / 6
        sums = more
        throws.append((1 - sum(sums.values()), list(sums.items())))
    # By the rival's score and then the mover's: the mover's share once the turn is over.
    after = [[0.0] * goal + [1.0] * 6 * most for _ in range(goal)]

    def scoring(mine, theirs):
        row = after[theirs]
        return [(bust, sum(p * row[mine + gain] for gain, p in gains)) for bust, gains in throws]

    for high in reversed(range(goal)):
        for low in reversed(range(high + 1)):
            # A throw with a 1 passes the turn, so these two positions are settled together.
            leader, trailer = scoring(high, low), scoring(low, high)
            ahead, before = 0.5, -1.0
            while abs(ahead - before) > 1e-13:
                behind = max(rest + bust * (1 - ahead) for bust, rest in trailer)
                before, ahead = ahead, max(rest + bust * (1 - behind) for bust, rest in leader)
            after[high][low], after[low][high] = 1 - ahead, 1 - behind
    return 1 - after[0][0]
