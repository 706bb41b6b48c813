PRAGMA application_id = 1515078735;
PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE checksums (name TEXT PRIMARY KEY, total INTEGER NOT NULL);
INSERT INTO "checksums" VALUES('tables',5705125813);
INSERT INTO "checksums" VALUES('steps',43786410595);
INSERT INTO "checksums" VALUES('players',13199395895);
INSERT INTO "checksums" VALUES('tenures',0);
INSERT INTO "checksums" VALUES('photos',0);
INSERT INTO "checksums" VALUES('hosts',162997662);
INSERT INTO "checksums" VALUES('settings',0);
INSERT INTO "checksums" VALUES('lessons',2588110922);
INSERT INTO "checksums" VALUES('teachers',2596504764);
INSERT INTO "checksums" VALUES('lesson_requests',2157718439);
CREATE TABLE hosts (device TEXT PRIMARY KEY);
INSERT INTO "hosts" VALUES('b95c4767581d35c21ea08e9b8fd2cde3ac6a0410afca3150ab619297b740b759');
CREATE TABLE lesson_requests (
        lesson_code TEXT NOT NULL,
        request_key TEXT NOT NULL,
        PRIMARY KEY (lesson_code, request_key)
    ) WITHOUT ROWID;
INSERT INTO "lesson_requests" VALUES('ZGCB5CB9','9bf4fcfeedde223abe03a840c36be2e8');
CREATE TABLE lessons (code TEXT PRIMARY KEY, body TEXT NOT NULL);
INSERT INTO "lessons" VALUES('ZGCB5CB9','{"code":"ZGCB5CB9","name":"Year Eight","title":"A first game","opened_at":"2026-12-26T07:57:04+00:00","format":"app","mode":"turns","tables":["CVX4CS","ZVE5ZZ"],"settings":{"vocabulary":"zen","pyramids":true,"colours":["red","yellow","green","blue"],"copies":5,"graphs":false,"hands":false},"rules":[{"id":"69a1c26223ef2568","rule":{"text":"There is at least one green piece.","reading":"There is at least one green piece."},"note":"One colour decides it. It is kept easy because tables are learning the buttons as they go.","openers":["g2, b1","r3, b1"],"released":true},{"id":"a4cbc8e34ac10103","rule":{"text":"At least one piece lies flat.","reading":"There is at least one flat piece."},"note":"Colour is now beside the point. Tables that vary only the colours will stall: ask what else could differ.","openers":["flat y2, r1","b3, g1"],"released":false},{"id":"0e5f1f4f4e965dfb","rule":{"text":"There are exactly 3 pieces.","reading":"There are exactly 3 pieces."},"note":"For quick tables. “At least three” fits the openers, so someone has to try four.","openers":["r1, y2, b3","r1, y2"],"released":false}],"pupils":[{"id":"83218c984ffeaf27","name":"Zoë Müller"},{"id":"4740703d380324c8","name":"Sam Lee"},{"id":"2f3870721fc13aa3","name":"José Cruz"},{"id":"6a13c45c05a9ef7e","name":"Sam Lee (2)"},{"id":"11959983d97fb6d0","name":"Bo Chen"}],"seats":[{"id":"b6b3ecfcfc75b704","table":1,"pupils":["83218c984ffeaf27"],"vacated":false},{"id":"9ec7d29b553a61f7","table":1,"pupils":["4740703d380324c8"],"vacated":false},{"id":"3b221084e2a77981","table":2,"pupils":["2f3870721fc13aa3"],"vacated":false},{"id":"f73eb2adba5823b7","table":2,"pupils":["6a13c45c05a9ef7e"],"vacated":false},{"id":"3ca2332324ead294","table":1,"pupils":["11959983d97fb6d0"],"vacated":false}],"plan":"first-game","swapped":true,"self_paced":true}');
CREATE TABLE photos (
        table_code TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        id TEXT NOT NULL,
        jpeg BLOB NOT NULL,
        PRIMARY KEY (table_code, id)
    );
CREATE TABLE players (
        table_code TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        id TEXT NOT NULL,
        name TEXT NOT NULL,
        device TEXT,
        PRIMARY KEY (table_code, id)
    );
INSERT INTO "players" VALUES('CVX4CS','9ec7d29b553a61f7','Sam Lee',NULL);
INSERT INTO "players" VALUES('ZVE5ZZ','f73eb2adba5823b7','Sam Lee (2)',NULL);
INSERT INTO "players" VALUES('CVX4CS','3ca2332324ead294','Bo Chen',NULL);
INSERT INTO "players" VALUES('CVX4CS','b6b3ecfcfc75b704','Zoë Müller','d701b612de901d7d3842f84eefbafa218304433154801f7f082fe039e2c74ae4');
INSERT INTO "players" VALUES('ZVE5ZZ','3b221084e2a77981','José Cruz','64b97aa12bdb50073dbe92300bb43077611c62fb873917bb2c984017609d37c1');
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE steps (
        table_code TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        number INTEGER NOT NULL,
        made_at TEXT NOT NULL,
        role TEXT NOT NULL,
        undoable INTEGER NOT NULL,
        request_key TEXT,
        events TEXT NOT NULL,
        PRIMARY KEY (table_code, number),
        UNIQUE (table_code, request_key)
    );
INSERT INTO "steps" VALUES('CVX4CS',1,'2026-12-26T07:57:05+00:00','master',0,NULL,'[{"event":"TableSet","settings":{"vocabulary":"zen","pyramids":true,"colours":["red","yellow","green","blue"],"copies":5,"graphs":false,"hands":false}},{"event":"LessonJoined","lesson":"ZGCB5CB9"},{"event":"ModeSet","mode":"turns","hands_required":false}]');
INSERT INTO "steps" VALUES('ZVE5ZZ',1,'2026-12-26T07:57:05+00:00','master',0,NULL,'[{"event":"TableSet","settings":{"vocabulary":"zen","pyramids":true,"colours":["red","yellow","green","blue"],"copies":5,"graphs":false,"hands":false}},{"event":"LessonJoined","lesson":"ZGCB5CB9"},{"event":"ModeSet","mode":"turns","hands_required":false}]');
INSERT INTO "steps" VALUES('CVX4CS',2,'2026-12-26T07:57:05+00:00','teacher',0,NULL,'[{"event":"PlayerJoined","player":"b6b3ecfcfc75b704"},{"event":"PlayerJoined","player":"9ec7d29b553a61f7"}]');
INSERT INTO "steps" VALUES('ZVE5ZZ',2,'2026-12-26T07:57:05+00:00','teacher',0,NULL,'[{"event":"PlayerJoined","player":"3b221084e2a77981"},{"event":"PlayerJoined","player":"f73eb2adba5823b7"}]');
INSERT INTO "steps" VALUES('CVX4CS',3,'2026-12-26T07:57:05+00:00','teacher',0,NULL,'[{"event":"PlayerJoined","player":"3ca2332324ead294"}]');
INSERT INTO "steps" VALUES('CVX4CS',4,'2026-12-26T07:57:05+00:00','student',0,NULL,'[{"event":"PlayerJoined","player":"b6b3ecfcfc75b704"}]');
INSERT INTO "steps" VALUES('ZVE5ZZ',3,'2026-12-26T07:57:05+00:00','student',0,NULL,'[{"event":"PlayerJoined","player":"3b221084e2a77981"}]');
INSERT INTO "steps" VALUES('CVX4CS',5,'2026-12-26T07:57:05+00:00','teacher',0,NULL,'[{"event":"RoundStarted","round":"64b7c6eebc08cdde","mode":"turns","master":null,"first":null,"by_app":true,"level":null},{"event":"RuleSet","rule":{"text":"There is at least one green piece.","reading":"There is at least one green piece."},"restated":false},{"event":"RoundPlanned","round":"64b7c6eebc08cdde","rule":"69a1c26223ef2568"},{"event":"DraftsChanged","added":[{"id":"927a5507e6350928","origin":"plan","facts":{"sure":true,"pieces":[{"id":0,"colour":"green","size":"medium","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[-13.2,0.0,0.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]},{"id":1,"colour":"blue","size":"small","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[13.2,0.0,0.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]}],"probability":1.0,"keys":[0,1],"flaws":[],"alternatives":[]},"trusted":true,"photo":null,"place":null,"marker":null,"twin":null},{"id":"17b59c7e9fbae088","origin":"plan","facts":{"sure":true,"pieces":[{"id":0,"colour":"red","size":"large","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[-14.6,0.0,0.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]},{"id":1,"colour":"blue","size":"small","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[14.6,0.0,0.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]}],"probability":1.0,"keys":[0,1],"flaws":[],"alternatives":[]},"trusted":true,"photo":null,"place":null,"marker":null,"twin":null}],"removed":[],"overview":null,"left_over":[]},{"event":"KoanMarked","koan":"927a5507e6350928","stone":"white","purpose":"opening","builder":null,"quiz":false,"ruled":"white","override":false},{"event":"KoanMarked","koan":"17b59c7e9fbae088","stone":"black","purpose":"opening","builder":null,"quiz":false,"ruled":"black","override":false}]');
INSERT INTO "steps" VALUES('CVX4CS',6,'2026-12-26T07:57:05+00:00','app',0,NULL,'[{"event":"SeatsAway","players":["9ec7d29b553a61f7","3ca2332324ead294"]}]');
INSERT INTO "steps" VALUES('ZVE5ZZ',4,'2026-12-26T07:57:05+00:00','teacher',0,NULL,'[{"event":"RoundStarted","round":"816558f1ec24c483","mode":"turns","master":null,"first":null,"by_app":true,"level":null},{"event":"RuleSet","rule":{"text":"There is at least one blue piece.","reading":"There is at least one blue piece."},"restated":false},{"event":"RoundPlanned","round":"816558f1ec24c483","rule":"69a1c26223ef2568"},{"event":"DraftsChanged","added":[{"id":"c3f3cd0562722686","origin":"plan","facts":{"sure":true,"pieces":[{"id":0,"colour":"blue","size":"medium","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[-13.2,0.0,0.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]},{"id":1,"colour":"red","size":"small","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[13.2,0.0,0.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]}],"probability":1.0,"keys":[0,1],"flaws":[],"alternatives":[]},"trusted":true,"photo":null,"place":null,"marker":null,"twin":null},{"id":"a89b9c36edf92927","origin":"plan","facts":{"sure":true,"pieces":[{"id":0,"colour":"yellow","size":"large","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[-14.6,0.0,0.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]},{"id":1,"colour":"red","size":"small","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[14.6,0.0,0.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]}],"probability":1.0,"keys":[0,1],"flaws":[],"alternatives":[]},"trusted":true,"photo":null,"place":null,"marker":null,"twin":null}],"removed":[],"overview":null,"left_over":[]},{"event":"KoanMarked","koan":"c3f3cd0562722686","stone":"white","purpose":"opening","builder":null,"quiz":false,"ruled":"white","override":false},{"event":"KoanMarked","koan":"a89b9c36edf92927","stone":"black","purpose":"opening","builder":null,"quiz":false,"ruled":"black","override":false}]');
INSERT INTO "steps" VALUES('ZVE5ZZ',5,'2026-12-26T07:57:05+00:00','app',0,NULL,'[{"event":"SeatsAway","players":["f73eb2adba5823b7"]}]');
INSERT INTO "steps" VALUES('CVX4CS',7,'2026-12-26T07:57:05+00:00','teacher',0,NULL,'[{"event":"InterventionSettled","choice":"resign"}]');
INSERT INTO "steps" VALUES('ZVE5ZZ',6,'2026-12-26T07:57:05+00:00','teacher',0,NULL,'[{"event":"InterventionSettled","choice":"resign"}]');
INSERT INTO "steps" VALUES('CVX4CS',8,'2026-12-26T07:57:05+00:00','teacher',0,NULL,'[{"event":"RuleReleased","round":"64b7c6eebc08cdde"}]');
INSERT INTO "steps" VALUES('ZVE5ZZ',7,'2026-12-26T07:57:05+00:00','teacher',0,NULL,'[{"event":"RuleReleased","round":"816558f1ec24c483"}]');
INSERT INTO "steps" VALUES('CVX4CS',9,'2026-12-26T07:57:05+00:00','teacher',0,NULL,'[{"event":"RoundStarted","round":"50836953b0e75d8b","mode":"turns","master":null,"first":null,"by_app":true,"level":null},{"event":"RuleSet","rule":{"text":"At least one piece lies flat.","reading":"There is at least one flat piece."},"restated":false},{"event":"RoundPlanned","round":"50836953b0e75d8b","rule":"a4cbc8e34ac10103"},{"event":"DraftsChanged","added":[{"id":"f1d0e7421841267c","origin":"plan","facts":{"sure":true,"pieces":[{"id":0,"colour":"yellow","size":"medium","orientation":"flat","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[-19.208,9.175,9.525],"rotation":[[-0.15643,0.81915,0.55183],[0.2234,0.57358,-0.7881],[-0.96209,0.0,-0.27272]]},{"id":1,"colour":"red","size":"small","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[12.784,0.0,0.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]}],"probability":1.0,"keys":[0,1],"flaws":[],"alternatives":[]},"trusted":true,"photo":null,"place":null,"marker":null,"twin":null},{"id":"700de3160777d018","origin":"plan","facts":{"sure":true,"pieces":[{"id":0,"colour":"blue","size":"large","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[-14.6,0.0,0.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]},{"id":1,"colour":"green","size":"small","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[14.6,0.0,0.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]}],"probability":1.0,"keys":[0,1],"flaws":[],"alternatives":[]},"trusted":true,"photo":null,"place":null,"marker":null,"twin":null}],"removed":[],"overview":null,"left_over":[]},{"event":"KoanMarked","koan":"f1d0e7421841267c","stone":"white","purpose":"opening","builder":null,"quiz":false,"ruled":"white","override":false},{"event":"KoanMarked","koan":"700de3160777d018","stone":"black","purpose":"opening","builder":null,"quiz":false,"ruled":"black","override":false}]');
INSERT INTO "steps" VALUES('CVX4CS',10,'2026-12-26T07:57:05+00:00','app',0,NULL,'[{"event":"SeatsAway","players":["9ec7d29b553a61f7","3ca2332324ead294"]}]');
INSERT INTO "steps" VALUES('ZVE5ZZ',8,'2026-12-26T07:57:05+00:00','teacher',0,NULL,'[{"event":"RoundStarted","round":"e728da2cda31b243","mode":"turns","master":null,"first":null,"by_app":true,"level":null},{"event":"RuleSet","rule":{"text":"At least one piece lies flat.","reading":"There is at least one flat piece."},"restated":false},{"event":"RoundPlanned","round":"e728da2cda31b243","rule":"a4cbc8e34ac10103"},{"event":"DraftsChanged","added":[{"id":"2ed8807a18c07423","origin":"plan","facts":{"sure":true,"pieces":[{"id":0,"colour":"green","size":"medium","orientation":"flat","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[-19.208,9.175,9.525],"rotation":[[-0.15643,0.81915,0.55183],[0.2234,0.57358,-0.7881],[-0.96209,0.0,-0.27272]]},{"id":1,"colour":"yellow","size":"small","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[12.784,0.0,0.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]}],"probability":1.0,"keys":[0,1],"flaws":[],"alternatives":[]},"trusted":true,"photo":null,"place":null,"marker":null,"twin":null},{"id":"ee3c62687c845eab","origin":"plan","facts":{"sure":true,"pieces":[{"id":0,"colour":"red","size":"large","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[-14.6,0.0,0.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]},{"id":1,"colour":"blue","size":"small","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[14.6,0.0,0.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]}],"probability":1.0,"keys":[0,1],"flaws":[],"alternatives":[]},"trusted":true,"photo":null,"place":null,"marker":null,"twin":null}],"removed":[],"overview":null,"left_over":[]},{"event":"KoanMarked","koan":"2ed8807a18c07423","stone":"white","purpose":"opening","builder":null,"quiz":false,"ruled":"white","override":false},{"event":"KoanMarked","koan":"ee3c62687c845eab","stone":"black","purpose":"opening","builder":null,"quiz":false,"ruled":"black","override":false}]');
INSERT INTO "steps" VALUES('ZVE5ZZ',9,'2026-12-26T07:57:05+00:00','app',0,NULL,'[{"event":"SeatsAway","players":["f73eb2adba5823b7"]}]');
INSERT INTO "steps" VALUES('CVX4CS',11,'2026-12-26T07:57:10+00:00','student',0,'48f17f28834e9cb82d47a60cf8624de4','[{"event":"QuizAnswered","round":"64b7c6eebc08cdde","questions":2,"version":1,"player":"b6b3ecfcfc75b704","answers":[{"koan":"g2, b1^b2","stone":"white","given":"white"},{"koan":"r3 hooked on b1","stone":"black","given":"black"}]}]');
INSERT INTO "steps" VALUES('CVX4CS',12,'2026-12-26T07:57:10+00:00','student',0,'35776914bae128f6e092458f5f4188ef','[{"event":"QuizAnswered","round":"64b7c6eebc08cdde","questions":2,"version":1,"player":"3b221084e2a77981","answers":[{"koan":"g2, b1^b2","stone":"white","given":"white"},{"koan":"r3 hooked on b1","stone":"black","given":"white"}]}]');
CREATE TABLE tables (
        code TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        opened_at TEXT NOT NULL,
        demo INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO "tables" VALUES('CVX4CS','Table 1','2026-12-26T07:57:05+00:00',0);
INSERT INTO "tables" VALUES('ZVE5ZZ','Table 2','2026-12-26T07:57:05+00:00',0);
CREATE TABLE teachers (lesson_code TEXT NOT NULL, device TEXT NOT NULL, PRIMARY KEY (lesson_code, device));
INSERT INTO "teachers" VALUES('ZGCB5CB9','b95c4767581d35c21ea08e9b8fd2cde3ac6a0410afca3150ab619297b740b759');
CREATE TABLE tenures (
        table_code TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        id TEXT NOT NULL,
        device TEXT NOT NULL,
        PRIMARY KEY (table_code, id)
    );
CREATE TRIGGER steps_are_final BEFORE UPDATE ON steps BEGIN SELECT RAISE(ABORT, 'steps are final'); END;
COMMIT;
