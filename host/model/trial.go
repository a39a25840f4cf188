package model

// Trial is a candidate of a search, with its evidence and its errors on held-out rows.
type Trial struct {
	Lags          []string `json:"lags"`
	Kernel        string   `json:"kernel"`
	Approximation string   `json:"approximation"`
	Inducing      int      `json:"inducing"`
	States        int      `json:"states,omitempty"`
	Curves        int      `json:"curves,omitempty"`
	Evidence      *float64 `json:"log_evidence,omitempty"`
	// Score is the negative log score of its forecasts, less a constant.
	Score *float64 `json:"score,omitempty"`
	// RMSE is by output, and averaged over the folds. It is empty if a run diverged, or none was made.
	RMSE []float64 `json:"rmse"`
	// SampledRMSE is that of the mean of sampled trajectories, for a trial that the stack gave weight.
	SampledRMSE []float64 `json:"sampled_rmse,omitempty"`
	Failure     string    `json:"failure,omitempty"`
	Linear      bool      `json:"linear"`
	Chosen      bool      `json:"chosen"`
	Weight      float64   `json:"weight,omitempty"`
}
