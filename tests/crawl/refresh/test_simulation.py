from benchmarks.revisits import by_policy, round_robin, simulate


def test_the_policy_keeps_pages_younger_than_round_robin_and_as_fresh():
    (age, freshness), (plain_age, plain_freshness) = (simulate(how, 600, 0.1, 1) for how in (by_policy, round_robin))
    assert age <= 0.75 * plain_age
    assert freshness >= plain_freshness
