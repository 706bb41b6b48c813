PRAGMA application_id = 1515078735;
PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE checksums (name TEXT PRIMARY KEY, total INTEGER NOT NULL);
INSERT INTO "checksums" VALUES('hosts',1206470582);
INSERT INTO "checksums" VALUES('photos',9734569788);
INSERT INTO "checksums" VALUES('players',11881556803);
INSERT INTO "checksums" VALUES('settings',2626645327);
INSERT INTO "checksums" VALUES('steps',107351512744);
INSERT INTO "checksums" VALUES('tables',3262869036);
INSERT INTO "checksums" VALUES('tenures',5226198220);
INSERT INTO "checksums" VALUES('lessons',0);
INSERT INTO "checksums" VALUES('teachers',0);
INSERT INTO "checksums" VALUES('lesson_requests',0);
CREATE TABLE hosts (device TEXT PRIMARY KEY);
INSERT INTO "hosts" VALUES('ceec1ef5ccbfc227c709824988a59bf5bdb46da547ec4b57b9d02e0619ca8f5d');
CREATE TABLE lesson_requests (
        lesson_code TEXT NOT NULL,
        request_key TEXT NOT NULL,
        PRIMARY KEY (lesson_code, request_key)
    ) WITHOUT ROWID;
CREATE TABLE lessons (code TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE photos (
        table_code TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        id TEXT NOT NULL,
        jpeg BLOB NOT NULL,
        PRIMARY KEY (table_code, id)
    );
INSERT INTO "photos" VALUES('SCF4WA','29c154e1100f01e0',X'FFD8FFE000104A46494600010100000100010000FFDB004300080606070605080707070909080A0C140D0C0B0B0C1912130F141D1A1F1E1D1A1C1C20242E2720222C231C1C2837292C30313434341F27393D38323C2E333432FFDB0043010909090C0B0C180D0D1832211C213232323232323232323232323232323232323232323232323232323232323232323232323232323232323232323232323232FFC00011080008000803012200021101031101FFC4001500010100000000000000000000000000000006FFC40014100100000000000000000000000000000000FFC40014010100000000000000000000000000000005FFC40014110100000000000000000000000000000000FFDA000C03010002110311003F00B8004907FFD9');
INSERT INTO "photos" VALUES('SCF4WA','2f909fc4a3c58481',X'FFD8FFE000104A46494600010100000100010000FFDB004300080606070605080707070909080A0C140D0C0B0B0C1912130F141D1A1F1E1D1A1C1C20242E2720222C231C1C2837292C30313434341F27393D38323C2E333432FFDB0043010909090C0B0C180D0D1832211C213232323232323232323232323232323232323232323232323232323232323232323232323232323232323232323232323232FFC00011080008000803012200021101031101FFC4001500010100000000000000000000000000000006FFC40014100100000000000000000000000000000000FFC40014010100000000000000000000000000000005FFC40014110100000000000000000000000000000000FFDA000C03010002110311003F00B8004907FFD9');
INSERT INTO "photos" VALUES('SCF4WA','2dfb3099ae6821f6',X'FFD8FFE000104A46494600010100000100010000FFDB004300080606070605080707070909080A0C140D0C0B0B0C1912130F141D1A1F1E1D1A1C1C20242E2720222C231C1C2837292C30313434341F27393D38323C2E333432FFDB0043010909090C0B0C180D0D1832211C213232323232323232323232323232323232323232323232323232323232323232323232323232323232323232323232323232FFC00011080008000803012200021101031101FFC4001500010100000000000000000000000000000006FFC40014100100000000000000000000000000000000FFC40014010100000000000000000000000000000005FFC40014110100000000000000000000000000000000FFDA000C03010002110311003F00B8004907FFD9');
CREATE TABLE players (
        table_code TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        id TEXT NOT NULL,
        name TEXT NOT NULL,
        device TEXT,
        PRIMARY KEY (table_code, id)
    );
INSERT INTO "players" VALUES('SCF4WA','7e155d67334073ca','Master','c506efad1bcc07a0557ed1bb5f4ba7040d535c2b44ab6c6433a93ad48c30857c');
INSERT INTO "players" VALUES('SCF4WA','c72ce9b0006a64fd','Student 1','2eb136d24a44bfdf6213fe312b9d87830c27c4c398fa6b995eed920e94fd8420');
INSERT INTO "players" VALUES('SCF4WA','8487ea484e08a242','Student 2','f4c6a77867b131001cf2c53cc79e4ecd635f94efc8bd3a7eba9786fc208855b8');
INSERT INTO "players" VALUES('SCF4WA','60c23b60cc7e1043','Student 3',NULL);
INSERT INTO "players" VALUES('SCF4WA','18ec7c4d2a0a39c3','Student 4',NULL);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('anyone_opens_tables','true');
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
INSERT INTO "steps" VALUES('SCF4WA',1,'2026-12-25T10:18:31+00:00','master',0,NULL,'[{"event":"TableSet","settings":{"vocabulary":"zen","pyramids":true,"colours":["red","yellow","green","blue"],"copies":5}},{"event":"PlayerJoined","player":"7e155d67334073ca"},{"event":"RoundStarted","round":"806e9759801e3e02","mode":"turns","master":"7e155d67334073ca","first":null}]');
INSERT INTO "steps" VALUES('SCF4WA',2,'2026-12-25T10:18:31+00:00','student',0,NULL,'[{"event":"PlayerJoined","player":"c72ce9b0006a64fd"}]');
INSERT INTO "steps" VALUES('SCF4WA',3,'2026-12-25T10:18:31+00:00','student',0,NULL,'[{"event":"PlayerJoined","player":"8487ea484e08a242"}]');
INSERT INTO "steps" VALUES('SCF4WA',4,'2026-12-25T10:18:33+00:00','master',1,NULL,'[{"event":"RuleSet","rule":{"text":"it has a red piece","reading":"There is at least one red piece."},"restated":false}]');
INSERT INTO "steps" VALUES('SCF4WA',5,'2026-12-25T10:18:33+00:00','master',1,NULL,'[{"event":"DraftsChanged","added":[{"id":"7a750cf4a2e0c360","origin":"editor","facts":{"sure":true,"pieces":[{"id":0,"colour":"red","size":"small","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[0.0,0.0,0.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]}],"probability":1.0,"keys":[0],"flaws":[],"alternatives":[]},"trusted":true,"photo":null,"place":null,"marker":null,"twin":null}],"removed":[],"overview":null}]');
INSERT INTO "steps" VALUES('SCF4WA',6,'2026-12-25T10:18:33+00:00','master',1,NULL,'[{"event":"KoanMarked","koan":"7a750cf4a2e0c360","stone":"white","purpose":"opening","builder":null,"quiz":false,"ruled":"white","override":false}]');
INSERT INTO "steps" VALUES('SCF4WA',7,'2026-12-25T10:18:33+00:00','master',1,NULL,'[{"event":"DraftsChanged","added":[{"id":"80515c4ed6aa6a02","origin":"editor","facts":{"sure":true,"pieces":[{"id":0,"colour":"blue","size":"small","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[0.0,0.0,0.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]}],"probability":1.0,"keys":[0],"flaws":[],"alternatives":[]},"trusted":true,"photo":null,"place":null,"marker":null,"twin":null}],"removed":[],"overview":null}]');
INSERT INTO "steps" VALUES('SCF4WA',8,'2026-12-25T10:18:33+00:00','master',1,NULL,'[{"event":"KoanMarked","koan":"80515c4ed6aa6a02","stone":"black","purpose":"opening","builder":null,"quiz":false,"ruled":"black","override":false}]');
INSERT INTO "steps" VALUES('SCF4WA',9,'2026-12-25T10:18:33+00:00','host',0,NULL,'[{"event":"PhotosErased"}]');
INSERT INTO "steps" VALUES('SCF4WA',10,'2026-12-25T10:18:33+00:00','master',1,NULL,'[{"event":"ModeSet","mode":"free","hands_required":true}]');
INSERT INTO "steps" VALUES('SCF4WA',11,'2026-12-25T10:18:33+00:00','student',0,NULL,'[{"event":"HandRaised","player":"c72ce9b0006a64fd"}]');
INSERT INTO "steps" VALUES('SCF4WA',12,'2026-12-25T10:18:33+00:00','student',0,NULL,'[{"event":"HandRaised","player":"8487ea484e08a242"}]');
INSERT INTO "steps" VALUES('SCF4WA',13,'2026-12-25T10:18:33+00:00','student',0,NULL,'[{"event":"HandLowered","player":"8487ea484e08a242"}]');
INSERT INTO "steps" VALUES('SCF4WA',14,'2026-12-25T10:18:33+00:00','master',1,NULL,'[{"event":"FloorGiven","player":"c72ce9b0006a64fd"}]');
INSERT INTO "steps" VALUES('SCF4WA',15,'2026-12-25T10:18:33+00:00','master',1,NULL,'[{"event":"InterventionOffered"}]');
INSERT INTO "steps" VALUES('SCF4WA',16,'2026-12-25T10:18:33+00:00','master',1,NULL,'[{"event":"InterventionSettled","choice":"resign"}]');
INSERT INTO "steps" VALUES('SCF4WA',17,'2026-12-25T10:18:34+00:00','master',1,NULL,'[{"event":"RoundStarted","round":"b5078596a1ceec02","mode":"turns","master":"7e155d67334073ca","first":null}]');
INSERT INTO "steps" VALUES('SCF4WA',18,'2026-12-25T10:18:34+00:00','master',1,NULL,'[{"event":"RuleSet","rule":{"text":"it has a green piece","reading":"There is at least one green piece."},"restated":false}]');
INSERT INTO "steps" VALUES('SCF4WA',19,'2026-12-25T10:18:34+00:00','master',1,NULL,'[{"event":"DraftsChanged","added":[{"id":"f2f8d2ebc098ad1b","origin":"editor","facts":{"sure":true,"pieces":[{"id":0,"colour":"green","size":"small","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[0.0,0.0,0.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]}],"probability":1.0,"keys":[0],"flaws":[],"alternatives":[]},"trusted":true,"photo":null,"place":null,"marker":null,"twin":null}],"removed":[],"overview":null}]');
INSERT INTO "steps" VALUES('SCF4WA',20,'2026-12-25T10:18:34+00:00','master',1,NULL,'[{"event":"KoanMarked","koan":"f2f8d2ebc098ad1b","stone":"white","purpose":"opening","builder":null,"quiz":false,"ruled":"white","override":false}]');
INSERT INTO "steps" VALUES('SCF4WA',21,'2026-12-25T10:18:34+00:00','master',1,NULL,'[{"event":"DraftsChanged","added":[{"id":"643527457f833034","origin":"editor","facts":{"sure":true,"pieces":[{"id":0,"colour":"blue","size":"small","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[0.0,0.0,0.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]}],"probability":1.0,"keys":[0],"flaws":[],"alternatives":[]},"trusted":true,"photo":null,"place":null,"marker":null,"twin":null}],"removed":[],"overview":null}]');
INSERT INTO "steps" VALUES('SCF4WA',22,'2026-12-25T10:18:34+00:00','master',1,NULL,'[{"event":"KoanMarked","koan":"643527457f833034","stone":"black","purpose":"opening","builder":null,"quiz":false,"ruled":"black","override":false}]');
INSERT INTO "steps" VALUES('SCF4WA',23,'2026-12-25T10:18:34+00:00','master',0,NULL,'[{"event":"MasterMoved","round":"b5078596a1ceec02","tenure":"fcddc034306173ec","by_host":false}]');
INSERT INTO "steps" VALUES('SCF4WA',24,'2026-12-25T10:18:34+00:00','master',1,NULL,'[{"event":"PlayerJoined","player":"60c23b60cc7e1043"}]');
INSERT INTO "steps" VALUES('SCF4WA',25,'2026-12-25T10:18:34+00:00','master',1,NULL,'[{"event":"PlayerJoined","player":"18ec7c4d2a0a39c3"}]');
INSERT INTO "steps" VALUES('SCF4WA',26,'2026-12-25T10:18:34+00:00','master',0,NULL,'[{"event":"SeatFreed","player":"18ec7c4d2a0a39c3"}]');
INSERT INTO "steps" VALUES('SCF4WA',27,'2026-12-25T10:18:35+00:00','master',1,NULL,'[{"event":"PlayerLeft","player":"18ec7c4d2a0a39c3"}]');
INSERT INTO "steps" VALUES('SCF4WA',28,'2026-12-25T10:18:35+00:00','master',1,NULL,'[{"event":"SeatsOrdered","seats":["7e155d67334073ca","8487ea484e08a242","c72ce9b0006a64fd","60c23b60cc7e1043"]}]');
INSERT INTO "steps" VALUES('SCF4WA',29,'2026-12-25T10:18:35+00:00','master',1,NULL,'[{"event":"TurnGiven","player":"c72ce9b0006a64fd"}]');
INSERT INTO "steps" VALUES('SCF4WA',30,'2026-12-25T10:18:35+00:00','student',1,NULL,'[{"event":"Called","call":"b4573c9a49e42a4f","kind":"master","player":"c72ce9b0006a64fd","koan":null}]');
INSERT INTO "steps" VALUES('SCF4WA',31,'2026-12-25T10:18:35+00:00','master',1,NULL,'[{"event":"CallCancelled"}]');
INSERT INTO "steps" VALUES('SCF4WA',32,'2026-12-25T10:18:35+00:00','master',1,NULL,'[{"event":"DraftsChanged","added":[{"id":"533e9ded64dc1bf0","origin":"picture","facts":{"sure":false,"pieces":[{"id":0,"colour":"green","size":"medium","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[]}],"probability":0.66667,"keys":[0],"flaws":[],"alternatives":[{"pieces":[{"id":0,"colour":"blue","size":"medium","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[]}],"probability":0.33333,"keys":[0]}]},"trusted":false,"photo":"2f909fc4a3c58481","place":{"picture":"29c154e1100f01e0","box_px":[20,100,120,200],"calibrated":false},"marker":null,"twin":null},{"id":"6be521ab1bcaf3e8","origin":"picture","facts":{"sure":true,"pieces":[{"id":0,"colour":"red","size":"large","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[]}],"probability":1.0,"keys":[0],"flaws":[],"alternatives":[]},"trusted":true,"photo":"2dfb3099ae6821f6","place":{"picture":"29c154e1100f01e0","box_px":[150,100,250,200],"calibrated":false},"marker":"white","twin":null}],"removed":[],"overview":{"id":"29c154e1100f01e0","size_px":[800,600],"camera":{"image_size":[800,600],"camera_matrix":[[1216.552506059644,0.0,399.5],[0.0,1216.552506059644,299.5],[0.0,0.0,1.0]],"dist_coeffs":[0.0,0.0,0.0,0.0,0.0],"rvec":[2.9764439761751667,0.0,0.0],"tvec":[0.0,3.552713678800501e-15,608.276253029822]}}}]');
INSERT INTO "steps" VALUES('SCF4WA',33,'2026-12-25T10:18:35+00:00','master',1,NULL,'[{"event":"AlertDismissed","alert":"6be521ab1bcaf3e8-rule-black"}]');
INSERT INTO "steps" VALUES('SCF4WA',34,'2026-12-25T10:18:35+00:00','master',1,NULL,'[{"event":"KoanRevised","koan":"533e9ded64dc1bf0","facts":{"sure":true,"pieces":[{"id":0,"colour":"green","size":"medium","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[]}],"probability":1.0,"keys":[0],"flaws":[],"alternatives":[]},"confirmed":false}]');
INSERT INTO "steps" VALUES('SCF4WA',35,'2026-12-25T10:18:35+00:00','student',1,NULL,'[{"event":"Called","call":"9e84c3b326e9f0c9","kind":"mondo","player":"c72ce9b0006a64fd","koan":null}]');
INSERT INTO "steps" VALUES('SCF4WA',36,'2026-12-25T10:18:35+00:00','student',0,NULL,'[{"event":"Voted","call":"9e84c3b326e9f0c9","player":"c72ce9b0006a64fd","stone":"white"}]');
INSERT INTO "steps" VALUES('SCF4WA',37,'2026-12-25T10:18:35+00:00','student',0,NULL,'[{"event":"Voted","call":"9e84c3b326e9f0c9","player":"8487ea484e08a242","stone":"black"}]');
INSERT INTO "steps" VALUES('SCF4WA',38,'2026-12-25T10:18:35+00:00','master',1,NULL,'[{"event":"KoanMarked","koan":"533e9ded64dc1bf0","stone":"black","purpose":"turn","builder":"c72ce9b0006a64fd","quiz":true,"ruled":"white","override":true}]');
INSERT INTO "steps" VALUES('SCF4WA',39,'2026-12-25T10:18:35+00:00','master',1,NULL,'[{"event":"VotesEntered","koan":"533e9ded64dc1bf0","votes":{"60c23b60cc7e1043":"white"},"white":0,"black":0}]');
INSERT INTO "steps" VALUES('SCF4WA',40,'2026-12-25T10:18:35+00:00','master',1,NULL,'[{"event":"MarkCorrected","koan":"533e9ded64dc1bf0","stone":"white","ruled":"white","override":false}]');
INSERT INTO "steps" VALUES('SCF4WA',41,'2026-12-25T10:18:35+00:00','master',1,NULL,'[{"event":"StonesSet","player":"c72ce9b0006a64fd","stones":2}]');
INSERT INTO "steps" VALUES('SCF4WA',42,'2026-12-25T10:18:35+00:00','student',1,NULL,'[{"event":"GuessMade","guess":"6ef4afd2ce1d6941","player":"c72ce9b0006a64fd","statement":{"text":"it has no blue piece","reading":"There is no blue piece."},"override":false}]');
INSERT INTO "steps" VALUES('SCF4WA',43,'2026-12-25T10:18:35+00:00','master',1,NULL,'[{"event":"GuessAnswered","guess":"6ef4afd2ce1d6941","outcome":"owed","koan":null,"override":false}]');
INSERT INTO "steps" VALUES('SCF4WA',44,'2026-12-25T10:18:35+00:00','master',1,NULL,'[{"event":"DraftsChanged","added":[{"id":"1a6e13dff35151b0","origin":"editor","facts":{"sure":true,"pieces":[{"id":0,"colour":"yellow","size":"small","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[0.0,0.0,0.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]}],"probability":1.0,"keys":[0],"flaws":[],"alternatives":[]},"trusted":true,"photo":null,"place":null,"marker":null,"twin":null}],"removed":[],"overview":null}]');
INSERT INTO "steps" VALUES('SCF4WA',45,'2026-12-25T10:18:35+00:00','master',1,NULL,'[{"event":"KoanMarked","koan":"1a6e13dff35151b0","stone":"black","purpose":"counterexample","builder":null,"quiz":false,"ruled":"black","override":false},{"event":"GuessAnswered","guess":"6ef4afd2ce1d6941","outcome":"countered","koan":"1a6e13dff35151b0","override":false}]');
INSERT INTO "steps" VALUES('SCF4WA',46,'2026-12-25T10:18:35+00:00','master',1,NULL,'[{"event":"KoanBrokenDown","koan":"643527457f833034"}]');
INSERT INTO "steps" VALUES('SCF4WA',47,'2026-12-25T10:18:35+00:00','master',0,NULL,'[{"event":"Undone","step":46,"seen":true}]');
INSERT INTO "steps" VALUES('SCF4WA',48,'2026-12-25T10:18:35+00:00','master',1,NULL,'[{"event":"DraftsChanged","added":[{"id":"c1ae05602617fc0b","origin":"editor","facts":{"sure":true,"pieces":[{"id":0,"colour":"green","size":"large","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[1],"touches":[1],"position_mm":[0.0,0.0,0.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]},{"id":1,"colour":"yellow","size":"medium","orientation":"upright","grounded":false,"stacked_on":0,"rests_on":[0],"inside":[],"points_at":[],"touches":[0],"position_mm":[0.0,0.0,18.025],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]}],"probability":1.0,"keys":[0,1],"flaws":[],"alternatives":[]},"trusted":true,"photo":null,"place":null,"marker":null,"twin":null}],"removed":[],"overview":null}]');
INSERT INTO "steps" VALUES('SCF4WA',49,'2026-12-25T10:18:35+00:00','master',1,NULL,'[{"event":"Called","call":"0300b654df7fd85a","kind":"mondo","player":"60c23b60cc7e1043","koan":"c1ae05602617fc0b"}]');
INSERT INTO "steps" VALUES('SCF4WA',50,'2026-12-25T10:18:35+00:00','student',0,NULL,'[{"event":"Voted","call":"0300b654df7fd85a","player":"8487ea484e08a242","stone":"white"}]');
CREATE TABLE tables (
        code TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        opened_at TEXT NOT NULL,
        demo INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO "tables" VALUES('SCF4WA','Zendo','2026-12-25T10:18:31+00:00',0);
CREATE TABLE teachers (lesson_code TEXT NOT NULL, device TEXT NOT NULL, PRIMARY KEY (lesson_code, device));
CREATE TABLE tenures (
        table_code TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        id TEXT NOT NULL,
        device TEXT NOT NULL,
        PRIMARY KEY (table_code, id)
    );
INSERT INTO "tenures" VALUES('SCF4WA','806e9759801e3e02','c506efad1bcc07a0557ed1bb5f4ba7040d535c2b44ab6c6433a93ad48c30857c');
INSERT INTO "tenures" VALUES('SCF4WA','b5078596a1ceec02','c506efad1bcc07a0557ed1bb5f4ba7040d535c2b44ab6c6433a93ad48c30857c');
INSERT INTO "tenures" VALUES('SCF4WA','fcddc034306173ec','c506efad1bcc07a0557ed1bb5f4ba7040d535c2b44ab6c6433a93ad48c30857c');
CREATE TRIGGER steps_are_final BEFORE UPDATE ON steps BEGIN SELECT RAISE(ABORT, 'steps are final'); END;
COMMIT;
