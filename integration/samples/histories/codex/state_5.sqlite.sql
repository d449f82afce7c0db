CREATE TABLE threads (id, source, thread_source);
INSERT INTO threads VALUES ('01a2acfb-187c-7773-8fc4-e9717a15d78c','vscode','user');
INSERT INTO threads VALUES ('01a2acfc-3784-7143-bc8e-90d2e4ce2652','{"subagent":{"thread_spawn":{"parent_thread_id":"01a2acfb-187c-7773-8fc4-e9717a15d78c","depth":1,"agent_path":null,"agent_nickname":"Chandrasekhar","agent_role":null}}}','subagent');
INSERT INTO threads VALUES ('01a2acfc-7703-7e00-8012-ae47f01f93cd','vscode','user');
INSERT INTO threads VALUES ('01a2acfd-1ef6-7632-816e-d219030138fa','vscode','user');
INSERT INTO threads VALUES ('01a2acfd-5c3b-7610-b69b-8c2d2ca9f031','cli','user');
INSERT INTO threads VALUES ('01a2acfd-8a0f-7dd3-8230-239ed2d3cf31','exec','user');
