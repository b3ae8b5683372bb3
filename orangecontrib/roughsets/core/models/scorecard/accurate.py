from ..accurate_additive import accurate_model as accurate_model
