"""What Play's routes do with requests that its page would not send."""

import plywave

from support.web_server import refused, serving


def test_a_turn_of_any_moves_is_filmed_and_a_motion_needs_a_piece_of_the_board():
    job = plywave.explore("peg:triangle", keep=True)
    route = f"/api/dashboard/jobs/{job.id}"
    with serving() as web:
        for turn in ([], ["4-1"], ["4-1", "6-4", "1-6"]):
            standing = web.post(f"{route}/play", json={"turns": [turn]}).json()
            assert (standing["made"], len(standing["film"]["frames"])) == (turn, 2)
        assert "jumps over" in web.post(f"{route}/refusal", json={"piece": 0}).json()["reason"]
        refused(web.post(f"{route}/refusal", json={"piece": 0, "along": [99]}), 422, "no piece 99")
        refused(web.post(f"{route}/refusal", json={"piece": 0, "down": 1e300}), 422, "down")


def test_a_cost_of_zero_is_a_number_also_where_times_have_decimals():
    job = plywave.explore('kind = "bridge"\n[times]\nada = 0.5\nben = 1.5', keep=True)
    with serving() as web:
        for turns, spent, distance in (([], 0, 1.5), ([["ada+ben>"]], 1.5, 0)):
            game = web.post(f"/api/dashboard/jobs/{job.id}/play", json={"turns": turns}).json()
            assert (game["spent"], game["distance"], game["excess"]) == (spent, distance, 0)
        hint = web.post(f"/api/jobs/{job.id}/hint", json={"after": ["ada+ben>"]})
        assert hint.json()["distance"] == 0
