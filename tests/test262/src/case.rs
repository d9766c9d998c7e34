//! What a test's front matter asks for. The suite's INTERPRETING.md defines it.

use std::io;

use yaml_rust2::{Yaml, YamlLoader};

pub struct Case {
    flags: Vec<String>,
    /// Files of `harness/`, in the order in which they run.
    pub includes: Vec<String>,
    /// The name of the error that the test must end with.
    pub expected_error: Option<String>,
}

impl Case {
    pub fn parse(source: &str) -> io::Result<Case> {
        let matter = source.split_once("/*---").and_then(|(_, rest)| rest.split_once("---*/")).unwrap_or_default().0;
        let documents = YamlLoader::load_from_str(matter).map_err(io::Error::other)?;
        let matter = documents.first().unwrap_or(&Yaml::Null);
        let list = |key: &str| matter[key].clone().into_iter().filter_map(Yaml::into_string);
        let expected_error = matter["negative"]["type"].as_str().map(String::from);
        let mut case = Case { flags: list("flags").collect(), includes: Vec::new(), expected_error };
        if !case.has("raw") {
            let standard = ["assert.js", "sta.js"].into_iter().chain(case.has("async").then_some("doneprintHandle.js"));
            case.includes = standard.map(String::from).chain(list("includes")).collect();
        }
        Ok(case)
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|other| other == flag)
    }

    /// For each run, whether it gets a `"use strict"` before it.
    pub fn strictness(&self) -> &'static [bool] {
        match () {
            () if self.has("onlyStrict") => &[true],
            () if self.has("noStrict") || self.has("raw") || self.has("module") => &[false],
            () => &[false, true],
        }
    }
}
