from tests.service.cameras.tabletop import up
from tests.service.classroom.classes import Teacher
from tests.web.devices import Device


def test_a_whole_class_needs_only_the_camera_the_projector_and_hands(room):
    teacher = Teacher(room.app).make(format="class", plan="first-game", rules=[])
    room.master = projector = Device(room.app, teacher.attempt("project").json["table"], "student")
    projector.token = teacher.token
    teacher.start(1)
    room.watch()
    room.do(a=[up("g3", -150, 80), up("b1", -118, 80)])
    projector.do("call", kind="mondo")
    projector.do("vote", call=projector.view()["call"]["id"], white=19, black=11)
    room.wait(0.3)
    koan = projector.answered()["koans"][-1]
    assert (room.log[2:], koan["photo"], koan["quiz"]["white"]) == (["white: g3, b1"], True, 19)

    # At the bell the table is cleared, and next time the koan is built again: it is not taken for a new one.
    teacher.do("pause")
    room.do(a=None)
    room.do(a=[up("g3", 50, 40), up("b1", 82, 40)])
    teacher.do("resume")
    room.wait(1)
    room.do(b=[up("r2", -120, -40)])
    projector.do("call", kind="master")
    room.wait(0.3)
    projector.answered()
    assert room.log[2:] == ["white: g3, b1", "black: r2"]
    assert all(each["on_table"] for each in projector.view()["koans"])
