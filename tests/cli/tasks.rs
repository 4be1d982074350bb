//! Task environments, with real shells under bubblewrap.

use roundpen_task::{Engine, Environments, Task};

use crate::support::{PATH_WITH_BUBBLEWRAP, repository};

#[test]
fn each_example_scores_one_when_solved_and_zero_when_left_alone() {
    let environments =
        Environments::on_path(Engine::Bubblewrap, "test", &*PATH_WITH_BUBBLEWRAP).unwrap();
    for task in Task::all_in(repository("examples/tasks")).unwrap() {
        let solved = environments.start(&task).unwrap();
        let solution = solved.run_solution().unwrap();
        let verdict = solved.verify().unwrap();
        assert!(solution.succeeded() && verdict.reward == 1.0, "{task:?} {solution:?} {verdict:?}");
        let verdict = environments.start(&task).unwrap().verify().unwrap();
        assert!(verdict.reward == 0.0 && !verdict.timed_out, "{task:?} {verdict:?}");
    }
}
