PRAGMA application_id = 1515078735;
PRAGMA user_version = 4;
BEGIN TRANSACTION;
CREATE TABLE erasures (id INTEGER PRIMARY KEY, task TEXT);
CREATE TABLE hosts (device TEXT PRIMARY KEY);
CREATE TABLE lesson_requests (
        lesson_code TEXT NOT NULL,
        request_key TEXT NOT NULL,
        PRIMARY KEY (lesson_code, request_key)
    ) WITHOUT ROWID;
CREATE TABLE lessons (code TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE photos (
        table_code TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        id TEXT NOT NULL,
        bytes INTEGER NOT NULL,
        PRIMARY KEY (table_code, id)
    ) WITHOUT ROWID;
CREATE TABLE players (
        table_code TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        id TEXT NOT NULL,
        name TEXT NOT NULL,
        device TEXT,
        PRIMARY KEY (table_code, id)
    );
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('camera-table','"T2EC6B"');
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
INSERT INTO "steps" VALUES('T2EC6B',1,'2026-12-31T09:50:43+00:00','master',0,NULL,'[{"event":"TableSet","settings":{"vocabulary":"zen","pyramids":true,"colours":["red","yellow","green","blue"],"copies":5,"graphs":false,"hands":false}},{"event":"RoundStarted","round":"36b4fdebac52053b","mode":"aid","master":null,"first":null,"by_app":false,"level":null}]');
INSERT INTO "steps" VALUES('T2EC6B',2,'2026-12-31T09:50:43+00:00','master',1,NULL,'[{"event":"RuleSet","rule":{"text":"it has a red piece","reading":"There is at least one red piece."},"restated":false}]');
INSERT INTO "steps" VALUES('T2EC6B',3,'2026-12-31T09:50:43+00:00','camera',0,NULL,'[{"event":"DraftsChanged","added":[],"removed":[],"overview":{"id":"321b9964ab4c6307","size_px":[768,432],"camera":{"image_size":[768,432],"camera_matrix":[[778.6205751198719,0.0,383.5],[0.0,778.6205751198719,215.5],[0.0,0.0,1.0]],"dist_coeffs":[0.0,0.0,0.0,0.0,0.0],"rvec":[3.0451188784072083,0.0,0.0],"tvec":[0.0,-6.161737786669619e-15,622.8964600958975]},"calibrated":true,"watched":true,"stones":[],"supply":[]},"left_over":[]}]');
INSERT INTO "steps" VALUES('T2EC6B',4,'2026-12-31T09:50:44+00:00','master',1,NULL,'[{"event":"DraftsChanged","added":[{"id":"e62e3fd1d5c0f671","origin":"unseen","facts":null,"trusted":false,"photo":null,"place":null,"marker":null,"twin":null,"as_read":null,"regrouped":false,"may_join":[],"may_part":[]}],"removed":[],"overview":null,"left_over":[]},{"event":"KoanMarked","koan":"e62e3fd1d5c0f671","stone":"white","purpose":"extra","builder":null,"quiz":false,"ruled":null,"override":false,"scored":false}]');
INSERT INTO "steps" VALUES('T2EC6B',5,'2026-12-31T09:50:44+00:00','camera',0,NULL,'[{"event":"DraftsChanged","added":[{"id":"32ddd7d5d45fc02c","origin":"picture","facts":{"sure":true,"pieces":[{"id":0,"colour":"red","size":"medium","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[-200.0,80.0,-0.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]}],"probability":1.0,"keys":[0],"flaws":[],"alternatives":[],"bearing_deg":1},"trusted":true,"photo":"aa65437905191c7b","place":{"picture":"b04b265028f776b4","box_px":[122,105,150,130],"calibrated":true},"marker":"white","twin":null,"as_read":null,"regrouped":false,"may_join":[],"may_part":[]}],"removed":["32ddd7d5d45fc02c"],"overview":{"id":"b04b265028f776b4","size_px":[768,432],"camera":{"image_size":[768,432],"camera_matrix":[[778.6205751198719,0.0,383.5],[0.0,778.6205751198719,215.5],[0.0,0.0,1.0]],"dist_coeffs":[0.0,0.0,0.0,0.0,0.0],"rvec":[3.0451188784072083,0.0,0.0],"tvec":[0.0,-6.161737786669619e-15,622.8964600958975]},"calibrated":true,"watched":true,"stones":[],"supply":[]},"left_over":[]}]');
INSERT INTO "steps" VALUES('T2EC6B',6,'2026-12-31T09:50:44+00:00','camera',0,NULL,'[{"event":"KoanSought","koan":"e62e3fd1d5c0f671","drafts":["32ddd7d5d45fc02c"]}]');
INSERT INTO "steps" VALUES('T2EC6B',7,'2026-12-31T09:50:44+00:00','camera',0,NULL,'[{"event":"KoanFound","koan":"e62e3fd1d5c0f671","draft":"32ddd7d5d45fc02c"}]');
INSERT INTO "steps" VALUES('T2EC6B',8,'2026-12-31T09:50:44+00:00','camera',0,NULL,'[{"event":"KoanSlid","koan":"e62e3fd1d5c0f671","facts":{"sure":true,"pieces":[{"id":0,"colour":"red","size":"medium","orientation":"upright","grounded":true,"stacked_on":null,"rests_on":[],"inside":[],"points_at":[],"touches":[],"position_mm":[-180.0,80.0,0.0],"rotation":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]}],"probability":1.0,"keys":[0],"flaws":[],"alternatives":[]}}]');
CREATE TABLE summaries (
        table_code TEXT PRIMARY KEY REFERENCES tables ON DELETE CASCADE,
        format TEXT NOT NULL,
        body TEXT NOT NULL
    );
CREATE TABLE tables (
        code TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        opened_at TEXT NOT NULL,
        demo INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO "tables" VALUES('T2EC6B','Master’s aid','2026-12-31T09:50:43+00:00',0);
CREATE TABLE teachers (lesson_code TEXT NOT NULL, device TEXT NOT NULL, PRIMARY KEY (lesson_code, device));
CREATE TABLE tenures (
        table_code TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
        id TEXT NOT NULL,
        device TEXT NOT NULL,
        PRIMARY KEY (table_code, id)
    );
INSERT INTO "tenures" VALUES('T2EC6B','36b4fdebac52053b','46986e4b39092453e2f2e43f08fba2213e3765421731b4e5f208d26a001593a2');
CREATE TRIGGER steps_are_final BEFORE UPDATE ON steps BEGIN SELECT RAISE(ABORT, 'steps are final'); END;
COMMIT;
