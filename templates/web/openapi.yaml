# Served as /api/openapi.json. tests/web holds it against the routes and their replies.
openapi: "3.1.0"
info:
  title: iwe
  description: An operation's tags say whose tokens may use it. The owner's may use all. Money is a decimal string.
security: [{ token: [] }]
paths:
  "/api/openapi.json":
    get:
      operationId: describe
      summary: This description
      security: []
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: { type: object, required: [openapi], properties: { openapi: { type: string } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/me":
    get:
      operationId: me
      summary: Whom the token stands for
      tags: [agent, reviewer]
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [kind, name]
                properties:
                  kind: { enum: [agent, reviewer, owner] }
                  name: { type: string }
                  roles: { type: array, items: { type: string } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/version":
    get:
      operationId: version
      summary: A text that changes when the store or the workspace does
      tags: [reviewer]
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: { type: object, required: [version], properties: { version: { type: string } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/check":
    get:
      operationId: check
      summary: Judge the workspace's outputs
      tags: [reviewer]
      responses:
        "200": { description: Done, content: { application/json: { schema: { $ref: "#/components/schemas/Report" } } } }
        default: { $ref: "#/components/responses/Refusal" }
    post:
      operationId: checkRecords
      summary: "Judge these records in place of the outputs, and record nothing"
      tags: [reviewer]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                outputs:
                  type: object
                  additionalProperties: { type: [array, string], items: { type: object } }
                  description: "By collection: a list of records, or its JSON text."
                today: { type: string, format: date }
              additionalProperties: false
      responses:
        "200": { description: Done, content: { application/json: { schema: { $ref: "#/components/schemas/Report" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/tasks":
    get:
      operationId: listTasks
      summary: The tasks
      tags: [agent, reviewer]
      parameters: [{ $ref: "#/components/parameters/page" }]
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [entries, page, pages, total]
                properties:
                  entries:
                    type: array
                    items:
                      type: object
                      required: [task, prompt, value, max_steps]
                      properties:
                        task: { type: string }
                        prompt: { type: string }
                        value: { type: [string, "null"] }
                        max_steps: { type: integer }
                  page: { type: integer }
                  pages: { type: integer }
                  total: { type: integer }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/episodes":
    get:
      operationId: listEpisodes
      summary: "Episodes, newest first"
      tags: [agent, reviewer]
      parameters:
        - { $ref: "#/components/parameters/agent" }
        - { $ref: "#/components/parameters/before" }
        - { name: task, in: query, schema: { type: string } }
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [episodes, next]
                properties:
                  episodes:
                    type: array
                    items:
                      type: object
                      required: [episode, task, agent, state, steps, points, return, at, waits, roles, payment]
                      properties:
                        episode: { type: string }
                        task: { type: string }
                        agent: { type: string }
                        state: { $ref: "#/components/schemas/State" }
                        steps: { type: integer }
                        points: { type: number }
                        return: { type: number }
                        at: { type: string }
                        waits: { type: boolean }
                        roles: { type: array, items: { type: string } }
                        payment: { $ref: "#/components/schemas/Payment" }
                  next: { type: [string, "null"] }
        default: { $ref: "#/components/responses/Refusal" }
    post:
      operationId: start
      summary: Open an episode
      tags: [agent]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [task]
              properties:
                task: { type: string, description: "A task's id, or RUN/NODE for a node of a flow." }
                agent: { type: string }
              additionalProperties: false
      responses:
        "201":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [episode, brief, report]
                properties:
                  episode: { type: string }
                  dir: { type: string, description: "Its folder on the server, for the owner alone." }
                  brief: { type: string }
                  report: { $ref: "#/components/schemas/Report" }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/episodes/{episode}":
    get:
      operationId: history
      summary: "An episode, step by step"
      tags: [agent, reviewer]
      parameters: [{ $ref: "#/components/parameters/episode" }]
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [episode, task, agent, state, steps, steps_left, points, return, history]
                properties:
                  episode: { type: string }
                  task: { type: string }
                  agent: { type: string }
                  state: { $ref: "#/components/schemas/State" }
                  steps: { type: integer }
                  steps_left: { type: integer }
                  points: { type: number }
                  return: { type: number }
                  history:
                    type: array
                    items:
                      type: object
                      required: [step, at, verdict, points, reward, diff, report]
                      properties:
                        step: { type: integer }
                        at: { type: string }
                        verdict: { $ref: "#/components/schemas/Verdict" }
                        points: { type: number }
                        reward: { type: number }
                        diff: { type: string }
                        report: { $ref: "#/components/schemas/Report" }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/episodes/{episode}/brief":
    get:
      operationId: brief
      summary: "The brief, with the note of a reviewer who sent the work back"
      tags: [agent, reviewer]
      parameters:
        - { $ref: "#/components/parameters/episode" }
        - { $ref: "#/components/parameters/page" }
        - { $ref: "#/components/parameters/section" }
        - { $ref: "#/components/parameters/find" }
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [state, steps_left, brief]
                properties:
                  state: { $ref: "#/components/schemas/State" }
                  steps_left: { type: integer }
                  reviewer_note: { type: string }
                  brief: { $ref: "#/components/schemas/Excerpt" }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/episodes/{episode}/materials":
    get:
      operationId: listMaterials
      summary: "The materials, as they were when the episode began"
      tags: [agent, reviewer]
      parameters: [{ $ref: "#/components/parameters/episode" }, { $ref: "#/components/parameters/page" }]
      responses:
        "200": { description: Done, content: { application/json: { schema: { $ref: "#/components/schemas/Files" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/episodes/{episode}/materials/{file}":
    get:
      operationId: readMaterial
      summary: A material as text. Documents come as Markdown
      tags: [agent, reviewer]
      parameters:
        - { $ref: "#/components/parameters/episode" }
        - { $ref: "#/components/parameters/file" }
        - { $ref: "#/components/parameters/page" }
        - { $ref: "#/components/parameters/section" }
        - { $ref: "#/components/parameters/find" }
      responses:
        "200": { description: Done, content: { application/json: { schema: { $ref: "#/components/schemas/Excerpt" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/episodes/{episode}/outputs":
    get:
      operationId: listOutputs
      summary: The episode's outputs
      tags: [agent, reviewer]
      parameters: [{ $ref: "#/components/parameters/episode" }, { $ref: "#/components/parameters/page" }]
      responses:
        "200": { description: Done, content: { application/json: { schema: { $ref: "#/components/schemas/Files" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/episodes/{episode}/outputs/{file}":
    get:
      operationId: readOutput
      summary: An output as text
      tags: [agent, reviewer]
      parameters:
        - { $ref: "#/components/parameters/episode" }
        - { $ref: "#/components/parameters/file" }
        - { $ref: "#/components/parameters/page" }
        - { $ref: "#/components/parameters/section" }
        - { $ref: "#/components/parameters/find" }
      responses:
        "200": { description: Done, content: { application/json: { schema: { $ref: "#/components/schemas/Excerpt" } } } }
        default: { $ref: "#/components/responses/Refusal" }
    put:
      operationId: writeOutput
      summary: "Write an output, and take no step"
      tags: [agent]
      parameters: [{ $ref: "#/components/parameters/episode" }, { $ref: "#/components/parameters/file" }]
      requestBody: { content: { text/plain: { schema: { type: string } } } }
      responses:
        "200": { description: Done, content: { application/json: { schema: { $ref: "#/components/schemas/File" } } } }
        default: { $ref: "#/components/responses/Refusal" }
    delete:
      operationId: removeOutput
      summary: Delete an output
      tags: [agent]
      parameters: [{ $ref: "#/components/parameters/episode" }, { $ref: "#/components/parameters/file" }]
      responses:
        "200": { description: Done, content: { application/json: { schema: { $ref: "#/components/schemas/File" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/episodes/{episode}/check":
    post:
      operationId: checkEpisode
      summary: "Judge the outputs, and record nothing"
      tags: [agent]
      parameters: [{ $ref: "#/components/parameters/episode" }]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                answers:
                  type: object
                  additionalProperties: { type: boolean }
                  description: The agent's own answers. They count for nothing.
              additionalProperties: false
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [questions, report]
                properties:
                  questions: { type: array, items: { $ref: "#/components/schemas/Question" } }
                  report: { $ref: "#/components/schemas/Report" }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/episodes/{episode}/step":
    post:
      operationId: step
      summary: Judge and record the outputs
      tags: [agent]
      parameters: [{ $ref: "#/components/parameters/episode" }]
      requestBody: { content: { application/json: { schema: { $ref: "#/components/schemas/Work" } } } }
      responses:
        "200": { description: Done, content: { application/json: { schema: { $ref: "#/components/schemas/Step" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/episodes/{episode}/submit":
    post:
      operationId: submit
      summary: "Take a last step, and end the episode"
      tags: [agent]
      parameters: [{ $ref: "#/components/parameters/episode" }]
      requestBody: { content: { application/json: { schema: { $ref: "#/components/schemas/Work" } } } }
      responses:
        "200": { description: Done, content: { application/json: { schema: { $ref: "#/components/schemas/Step" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/episodes/{episode}/escalate":
    post:
      operationId: escalate
      summary: End the episode by asking for a person
      tags: [agent]
      parameters: [{ $ref: "#/components/parameters/episode" }]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [why]
              properties:
                why: { type: string }
                files:
                  type: object
                  additionalProperties: { type: string }
                  description: "Texts by file name, which are written before the step."
                completion:
                  type: string
                  description: "In place of files: a model's reply, from which the outputs are taken."
              additionalProperties: false
      responses:
        "200": { description: Done, content: { application/json: { schema: { $ref: "#/components/schemas/Step" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/episodes/{episode}/send-back":
    post:
      operationId: sendBack
      summary: "Return the work from a workflow's node to an earlier stage, which uses up a round"
      tags: [agent]
      parameters: [{ $ref: "#/components/parameters/episode" }]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [why]
              properties:
                why: { type: string }
                to: { type: array, items: { type: string }, description: "The earlier nodes to reopen, if not all." }
              additionalProperties: false
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [done, nodes]
                properties:
                  done: { type: boolean }
                  nodes: { type: object, description: "The first page of the run's nodes, the ready ones first." }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/episodes/{episode}/skills":
    post:
      operationId: reportSkill
      summary: Say what was done with a skill in the brief
      tags: [agent]
      parameters: [{ $ref: "#/components/parameters/episode" }]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [skill, said]
              properties: { skill: { type: string }, said: { enum: [applied, fell_back] } }
              additionalProperties: false
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [skills]
                properties:
                  skills:
                    type: array
                    items: { type: object, required: [name], properties: { name: { type: string } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/costs":
    post:
      operationId: cost
      summary: "Charge an amount in a channel, or a model's tokens, once for each id"
      tags: [agent]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [id]
              properties:
                id: { type: string }
                agent: { type: string }
                episode: { type: string }
                channel: { $ref: "#/components/schemas/Channel" }
                amount: { $ref: "#/components/schemas/Money" }
                model: { type: string }
                input_tokens: { type: integer }
                output_tokens: { type: integer }
              additionalProperties: false
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [id, agent, channel, amount, repeated, balance]
                properties:
                  id: { type: string }
                  agent: { type: [string, "null"] }
                  channel: { $ref: "#/components/schemas/Channel" }
                  amount: { $ref: "#/components/schemas/Money" }
                  repeated: { type: boolean }
                  balance: { $ref: "#/components/schemas/Money" }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/balance":
    get:
      operationId: balance
      summary: An agent's money
      tags: [agent, reviewer]
      parameters: [{ $ref: "#/components/parameters/agent" }]
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [agent, currency, balance, income, cost, held, status]
                properties:
                  agent: { type: string }
                  currency: { type: string }
                  balance: { $ref: "#/components/schemas/Money" }
                  income: { $ref: "#/components/schemas/Money" }
                  cost: { $ref: "#/components/schemas/Money" }
                  held: { $ref: "#/components/schemas/Money" }
                  status: { $ref: "#/components/schemas/Status" }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/statement":
    get:
      operationId: statement
      summary: All of an agent's entries
      tags: [agent, reviewer]
      parameters: [{ $ref: "#/components/parameters/agent" }, { name: csv, in: query, schema: { type: boolean } }]
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Standing"
                type: object
                required: [entries]
                properties:
                  entries:
                    type: array
                    items:
                      type: object
                      required: [entry, at, kind, amount, balance, held]
                      properties:
                        entry: { type: integer }
                        at: { type: string }
                        kind: { type: string }
                        amount: { $ref: "#/components/schemas/Money" }
                        balance: { $ref: "#/components/schemas/Money" }
                        held: { $ref: "#/components/schemas/Money" }
            text/csv: { schema: { type: string } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/leaderboard":
    get:
      operationId: leaderboard
      summary: "The agents, by balance"
      tags: [reviewer]
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [currency, agents, workspace_cost]
                properties:
                  currency: { type: [string, "null"] }
                  agents: { type: array, items: { $ref: "#/components/schemas/Standing" } }
                  workspace_cost: { $ref: "#/components/schemas/Money" }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/reviews":
    get:
      operationId: listReviews
      summary: "All that waits, oldest first"
      tags: [reviewer]
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [reviews]
                properties: { reviews: { type: array, items: { $ref: "#/components/schemas/Waiting" } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/reviews/{episode}":
    get:
      operationId: review
      summary: The frozen version of an episode
      tags: [reviewer]
      parameters: [{ $ref: "#/components/parameters/episode" }]
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Waiting"
                type: object
                required: [prompt, subjects, hearings, decisions, report]
                properties:
                  prompt: { type: string }
                  subjects:
                    type: array
                    items:
                      type: object
                      required: [collection, key, text]
                      properties: { collection: { type: string }, key: { type: string }, text: { type: string } }
                  hearings: { type: array, items: { type: object } }
                  decisions: { type: array, items: { type: object } }
                  report: { $ref: "#/components/schemas/Report" }
        default: { $ref: "#/components/responses/Refusal" }
    post:
      operationId: decide
      summary: "Decide, in the name of the token's holder"
      tags: [reviewer]
      parameters: [{ $ref: "#/components/parameters/episode" }]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [decision, step]
              properties:
                decision: { $ref: "#/components/schemas/Action" }
                step: { type: integer, description: The step whose version was seen. }
                note: { type: string }
                answers:
                  type: object
                  additionalProperties: { type: boolean }
                  description: By a question's id or criterion.
              additionalProperties: false
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [episode, step, decision, by, at, note, state, return, verdict, payment]
                properties:
                  episode: { type: string }
                  step: { type: integer }
                  decision: { $ref: "#/components/schemas/Action" }
                  by: { type: [string, "null"] }
                  at: { type: string }
                  note: { type: [string, "null"] }
                  state: { $ref: "#/components/schemas/State" }
                  return: { type: number }
                  verdict: { $ref: "#/components/schemas/Verdict" }
                  payment: { $ref: "#/components/schemas/Payment" }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/pairs":
    get:
      operationId: exportPairs
      summary: "Training data, as JSON Lines"
      tags: [reviewer]
      parameters:
        - { name: as, in: query, schema: { enum: [trl, trl-chat, openai, llama-factory, kto, sft] } }
        - { name: rule, in: query, schema: { type: array, items: { type: string } } }
        - { name: agent, in: query, schema: { type: array, items: { type: string } } }
        - { name: task, in: query, schema: { type: array, items: { type: string } } }
        - { name: min_margin, in: query, schema: { type: number } }
        - { name: accepted_only, in: query, schema: { type: boolean } }
        - { name: across_episodes, in: query, schema: { type: boolean } }
      responses:
        "200": { description: Done, content: { application/jsonl: { schema: { type: string } } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/pairs/recent":
    get:
      operationId: listPairs
      summary: "The pairs of the newest episodes, with their ids"
      tags: [reviewer]
      parameters: [{ $ref: "#/components/parameters/before" }]
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [pairs, next]
                properties:
                  pairs:
                    type: array
                    items:
                      type: object
                      required:
                        - id
                        - episode
                        - task
                        - agent
                        - step
                        - collection
                        - key
                        - rules
                        - margin
                        - chosen
                        - rejected
                        - dropped_by
                      properties:
                        id: { type: string }
                        episode: { type: string }
                        task: { type: string }
                        agent: { type: string }
                        step: { type: integer }
                        collection: { type: string }
                        key: { type: string }
                        rules: { type: array, items: { type: string } }
                        margin: { type: number }
                        chosen: { type: string }
                        rejected: { type: string }
                        dropped_by: { type: [string, "null"] }
                  next: { type: [string, "null"] }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/pairs/dropped/{pair}":
    put:
      operationId: dropPair
      summary: Keep a pair out of every export
      tags: [reviewer]
      parameters: [{ name: pair, in: path, required: true, schema: { type: string } }]
      responses:
        "200": { description: Done, content: { application/json: { schema: { $ref: "#/components/schemas/Dropped" } } } }
        default: { $ref: "#/components/responses/Refusal" }
    delete:
      operationId: restorePair
      summary: Put a pair back
      tags: [reviewer]
      parameters: [{ name: pair, in: path, required: true, schema: { type: string } }]
      responses:
        "200": { description: Done, content: { application/json: { schema: { $ref: "#/components/schemas/Dropped" } } } }
        default: { $ref: "#/components/responses/Refusal" }
  "/api/runs/{run}":
    get:
      operationId: runStatus
      summary: Where a run of a workflow stands
      tags: [reviewer]
      parameters: [{ name: run, in: path, required: true, schema: { type: string } }]
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [run, workflow, done, stages, edges, nodes, next]
                properties:
                  run: { type: string }
                  workflow: { type: string }
                  done: { type: boolean }
                  stages: { type: array, items: { type: object } }
                  edges: { type: array, items: { type: object } }
                  nodes: { type: array, items: { type: object } }
                  next: { type: array, items: { type: string } }
        default: { $ref: "#/components/responses/Refusal" }
components:
  securitySchemes: { token: { type: http, scheme: bearer } }
  parameters:
    episode: { name: episode, in: path, required: true, schema: { type: string } }
    file: { name: file, in: path, required: true, schema: { type: string }, description: It may have slashes. }
    page: { name: page, in: query, schema: { type: integer }, description: Counted from 1. }
    section: { name: section, in: query, schema: { type: string }, description: A heading's title or number. }
    find: { name: find, in: query, schema: { type: string }, description: Gives the places where this text stands. }
    agent:
      name: agent
      in: query
      schema: { type: string }
      description: For a person's token. An agent's stands for itself.
    before: { name: before, in: query, schema: { type: string }, description: The next of the page before. }
  responses:
    Refusal:
      description: Nothing was recorded
      content: { application/json: { schema: { $ref: "#/components/schemas/Errors" } } }
  schemas:
    Errors:
      type: object
      required: [errors]
      properties:
        errors:
          type: array
          items:
            type: object
            required: [severity, code, message, help, at]
            properties:
              severity: { type: string }
              code: { type: string }
              message: { type: string }
              help: { type: [string, "null"] }
              at: { type: [object, "null"] }
    Money: { type: string, pattern: "^-?[0-9]+(\\.[0-9]+)?$" }
    Verdict: { enum: [accept, review, reject] }
    State: { enum: [open, waiting, accepted, rejected] }
    Channel: { enum: [llm_tokens, search_api, ocr_api, other_api] }
    Status: { enum: [bankrupt, struggling, stable, thriving] }
    Action: { enum: [approve, reject, revise, answer] }
    Payment:
      type: object
      required: [amount, status]
      properties:
        amount: { $ref: "#/components/schemas/Money" }
        status: { enum: [paid, held, none] }
        reason: { type: string }
    Finding:
      type: object
      required: [rule, layer, severity, collection, key, pointer, message, hint, at]
      properties:
        rule: { type: string }
        layer: { enum: [framework, validator, assertion, rubric, hitl] }
        severity: { enum: [error, review, warning] }
        collection: { type: [string, "null"] }
        key: { type: [string, "null"] }
        pointer: { type: string }
        message: { type: string }
        hint: { type: [string, "null"] }
        reviewer: { type: string }
        at: { type: [object, "null"] }
    Report:
      type: object
      required: [workspace, verdict, points, max_points, quality, findings, records]
      properties:
        workspace: { type: string }
        verdict: { $ref: "#/components/schemas/Verdict" }
        points: { type: number }
        max_points: { type: number }
        quality: { type: number }
        findings: { type: array, items: { $ref: "#/components/schemas/Finding" } }
        records:
          type: array
          items:
            type: object
            required: [collection, key, verdict, points, score]
            properties:
              collection: { type: string }
              key: { type: [string, "null"] }
              verdict: { $ref: "#/components/schemas/Verdict" }
              points: { type: number }
              score: { type: number }
              score_high: { type: number }
    Question:
      type: object
      required: [id, collection, key, criterion, question, why]
      properties:
        id: { type: string }
        collection: { type: string }
        key: { type: string }
        criterion: { type: string }
        question: { type: string }
        why: { type: string }
    Work:
      type: object
      properties:
        files:
          type: object
          additionalProperties: { type: string }
          description: "Texts by file name, which are written before the step."
        completion:
          type: string
          description: "In place of files: a model's reply, from which the outputs are taken."
      additionalProperties: false
    Step:
      type: object
      required: [episode, step, reward, done, steps_left, report]
      properties:
        episode: { type: string }
        step: { type: integer }
        reward: { type: number }
        done: { type: boolean }
        steps_left: { type: integer }
        report: { $ref: "#/components/schemas/Report" }
        questions: { type: array, items: { $ref: "#/components/schemas/Question" } }
        verdict: { $ref: "#/components/schemas/Verdict" }
        return: { type: number }
        payment: { $ref: "#/components/schemas/Payment" }
    File: { type: object, required: [file, bytes], properties: { file: { type: string }, bytes: { type: integer } } }
    Files:
      type: object
      required: [entries, page, pages, total]
      properties:
        entries: { type: array, items: { $ref: "#/components/schemas/File" } }
        page: { type: integer }
        pages: { type: integer }
        total: { type: integer }
    Excerpt:
      type: object
      required: [pages]
      properties:
        text: { type: string }
        page: { type: integer }
        pages: { type: integer }
        matches: { type: array, items: { type: object } }
        sections:
          type: array
          items:
            type: object
            required: [section, level, title]
            properties: { section: { type: integer }, level: { type: integer }, title: { type: string } }
    Standing:
      type: object
      required:
        - agent
        - balance
        - income
        - cost
        - held
        - status
        - return_on_cost
        - pay_per_hour
        - mean_quality
        - tasks
        - episodes
        - costs
      properties:
        agent: { type: string }
        balance: { $ref: "#/components/schemas/Money" }
        income: { $ref: "#/components/schemas/Money" }
        cost: { $ref: "#/components/schemas/Money" }
        held: { $ref: "#/components/schemas/Money" }
        status: { $ref: "#/components/schemas/Status" }
        return_on_cost: { type: [number, "null"] }
        pay_per_hour: { type: [string, "null"] }
        mean_quality: { type: [number, "null"] }
        tasks: { type: integer }
        episodes: { type: integer }
        costs: { type: object, additionalProperties: { $ref: "#/components/schemas/Money" } }
    Waiting:
      type: object
      required: [episode, task, agent, step, since, verdict, reasons, roles, questions, payment]
      properties:
        episode: { type: string }
        task: { type: string }
        agent: { type: string }
        step: { type: integer }
        since: { type: string }
        verdict: { $ref: "#/components/schemas/Verdict" }
        reasons: { type: array, items: { type: string } }
        roles: { type: array, items: { type: string } }
        questions: { type: array, items: { $ref: "#/components/schemas/Question" } }
        payment: { $ref: "#/components/schemas/Payment" }
        at_most: { type: [string, "null"], description: The payment if every open question went the work's way. }
    Dropped:
      type: object
      required: [id, dropped]
      properties: { id: { type: string }, dropped: { type: boolean } }
