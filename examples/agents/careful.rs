// An agent harness that guards against going in circles. Hooks left out keep their first value.

pub fn build_bootstrap_instruction() -> String {
    "Look at the files first. If the task names an output, write a first version early.".into()
}

pub fn build_skills() -> Vec<Skill> {
    vec![Skill {
        name: "services".into(),
        description: "Starting a server that must keep running".into(),
        body: "Start it with `nohup COMMAND >/tmp/service.log 2>&1 &`, then send a request.".into(),
    }]
}

pub fn build_subagents() -> Vec<Subagent> {
    vec![Subagent {
        name: "checker".into(),
        description: "Compares finished work with the task's wording".into(),
        system_prompt: "Change nothing. Test each requirement, and list those not met.".into(),
    }]
}

pub fn build_runtime_control_policy() -> RuntimeControlPolicy {
    RuntimeControlPolicy {
        enabled: true,
        max_recent_tool_errors: Some(4),
        max_total_tool_messages: Some(60),
        instruction: "Stop exploring. Finish the task in the simplest way that meets it.".into(),
    }
}

pub fn before_model_call(state: &State) -> Directive {
    if state.max_turns - state.turn <= 3 {
        return Directive::instruct("You are almost out of turns. Write your result now.");
    }
    Directive::default()
}

pub fn after_tool_result(state: &State, result: &ToolResult) -> Directive {
    if !result.is_error || result.command.is_empty() {
        return Directive::default();
    }
    if state.history.iter().rev().take_while(|it| it.command == result.command).count() >= 5 {
        return Directive::stop("the same command five times in a row");
    }
    Directive { refuse: vec![result.command.clone()], ..Directive::default() }
}
