//! The episodes that were opened on a run's nodes.

use rusqlite::{OptionalExtension, Row, params};

use super::{StageRef, of_key};
use crate::Error;
use crate::store::steps::convert;
use crate::store::{EpisodeId, Store, folded, is_same_name};

pub struct NodeEpisode {
    pub episode: EpisodeId,
    pub run: String,
    pub stage: String,
    pub key: String,
    pub agent: String,
    pub turn: u32,
    pub inputs: String,
    pub plan: u32,
    pub tools: Vec<String>,
}

impl Store {
    pub fn put_node_episode(&self, new: &NodeEpisode) -> Result<(), Error> {
        let NodeEpisode { episode, run, stage, key, agent, turn, inputs, plan, tools } = new;
        let (agent, tools) = (folded(agent), serde_json::json!(tools).to_string());
        let mut insert =
            self.0.prepare_cached("INSERT INTO node_episodes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
        Ok(insert.execute(params![episode.0, run, stage, key, agent, turn, inputs, plan, tools]).map(drop)?)
    }

    pub fn set_tools(&self, episode: EpisodeId, tools: &[String]) -> Result<(), Error> {
        let values = params![serde_json::json!(tools).to_string(), episode.0];
        Ok(self.0.execute("UPDATE node_episodes SET tools = ? WHERE episode = ?", values).map(drop)?)
    }

    /// `None` for an episode outside any run.
    pub fn node_episode(&self, id: EpisodeId) -> Result<Option<NodeEpisode>, Error> {
        let mut select = self.0.prepare_cached("SELECT * FROM node_episodes WHERE episode = ?")?;
        Ok(select.query_row([id.0], node_episode).optional()?)
    }

    /// Oldest first.
    pub fn node_episodes(&self, at: StageRef<'_>, key: &str) -> Result<Vec<NodeEpisode>, Error> {
        let sql = "SELECT * FROM node_episodes WHERE run = ? AND stage = ? AND key = ? ORDER BY episode";
        let mut select = self.0.prepare_cached(sql)?;
        Ok(select.query_map([at.run, at.stage, key], node_episode)?.collect::<Result<_, _>>()?)
    }

    /// Whether the agent has ever opened that node, or without a key any node of the stage.
    pub fn has_worked_on(&self, at: StageRef<'_>, key: Option<&str>, agent: &str) -> Result<bool, Error> {
        let sql = format!(
            "SELECT 1 FROM node_episodes WHERE run = ?1 AND stage = ?2 AND {} AND agent = ?4",
            of_key(key)
        );
        Ok(self.0.prepare_cached(&sql)?.exists(params![at.run, at.stage, key, folded(agent)])?)
    }

    /// Whether the person has approved one of the run's episodes, or answered one's questions.
    pub fn has_vouched_in(&self, run: &str, person: &str) -> Result<bool, Error> {
        let mut select = self.0.prepare_cached(
            "SELECT DISTINCT person FROM node_episodes JOIN decisions USING (episode)
             WHERE run = ? AND person NOT NULL
                AND (kind = 'approve' OR EXISTS (SELECT 1 FROM replies WHERE decision = decisions.id))",
        )?;
        let people: Vec<String> = select.query_map([run], |row| row.get(0))?.collect::<Result<_, _>>()?;
        Ok(people.iter().any(|other| is_same_name(other, person)))
    }

    /// The plan on which the stage's first episode opened.
    pub fn first_plan(&self, at: StageRef<'_>) -> Result<Option<u32>, Error> {
        let sql = "SELECT min(plan) FROM node_episodes WHERE run = ? AND stage = ?";
        Ok(self.0.prepare_cached(sql)?.query_row([at.run, at.stage], |row| row.get(0))?)
    }
}

fn node_episode(row: &Row<'_>) -> rusqlite::Result<NodeEpisode> {
    let (episode, run, stage, key, agent, turn, inputs, plan) = row.try_into()?;
    let tools = convert(row, 8, |json| serde_json::from_str(json))?;
    Ok(NodeEpisode { episode: EpisodeId(episode), run, stage, key, agent, turn, inputs, plan, tools })
}
