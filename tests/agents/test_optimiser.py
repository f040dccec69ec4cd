import torch

from alight.agents.rl.networks import MLP
from alight.agents.rl.optimiser import SQUARE_DECAY, Optimiser, orthogonalised


def mlp():
    torch.manual_seed(0)
    return MLP([3, 8, 8, 2])


def test_without_muon_it_takes_the_steps_of_torchs_adam():
    ours, theirs, inputs = mlp(), mlp(), torch.randn(64, 3)
    optimiser = Optimiser(ours, rate=0.01, momentum=0.7)
    adam = torch.optim.Adam(theirs.parameters(), 0.01, (0.7, SQUARE_DECAY))
    for _ in range(5):
        optimiser.minimise(ours(inputs).square().sum())
        adam.zero_grad()
        theirs(inputs).square().sum().backward()
        adam.step()
    torch.testing.assert_close(ours(inputs), theirs(inputs), atol=1e-4, rtol=0)


def test_orthogonalising_keeps_the_directions_and_evens_out_the_sizes():
    torch.manual_seed(0)
    left, right = torch.linalg.qr(torch.randn(2, 4, 4)).Q
    [result] = orthogonalised((left @ torch.diag(torch.tensor([30.0, 8, 2, 1])) @ right.T)[None])
    sizes = left.T @ result @ right
    torch.testing.assert_close(sizes, sizes.diag().diag(), atol=1e-4, rtol=0)
    assert sizes.diag().min() > 0.6 and sizes.diag().max() < 1.25


def test_a_muon_step_is_as_large_as_its_rate_however_small_the_gradient():
    network = mlp()
    optimiser, hidden = Optimiser(network, rate=1e-7, muon=0.1), network.layers[1][0]
    before = hidden.detach().clone()
    optimiser.minimise(1e-4 * network(torch.randn(64, 3)).square().mean())
    assert 0.06 < torch.linalg.matrix_norm(hidden.detach() - before, 2) < 0.125
