"""One step of a workload, named by the argument, between the profiler's start and stop."""

import sys
from collections.abc import Callable

import torch
import torchvision


def training(model: torch.nn.Module, inputs: torch.Tensor, labels: torch.Tensor) -> Callable[[], None]:
    optimizer = torch.optim.AdamW(model.cuda().parameters(), fused=True)

    def step() -> None:
        optimizer.zero_grad()
        with torch.autocast("cuda", torch.bfloat16):
            loss = torch.nn.functional.cross_entropy(model(inputs).flatten(0, -2), labels.flatten())
        loss.backward()
        optimizer.step()

    return step


def language_model() -> Callable[[], None]:
    """cuBLAS runs its unlike products with persistent kernels, in one grid. Dropout draws new numbers."""
    width, words = 768, 8192
    layers = (torch.nn.TransformerEncoderLayer(width, 12, 4 * width, batch_first=True) for _ in range(2))
    model = torch.nn.Sequential(torch.nn.Embedding(words, width), *layers, torch.nn.Linear(width, words))
    tokens = torch.randint(words, (8, 512)).cuda()
    return training(model, tokens, tokens)


def resnet() -> Callable[[], None]:
    images = torch.randn(32, 3, 112, 112).cuda().to(memory_format=torch.channels_last)
    model = torchvision.models.resnet18().to(memory_format=torch.channels_last)
    return training(model, images, torch.randint(1000, (32,)).cuda())


def transforms() -> Callable[[], None]:
    """Each of cuFFT's plans loads its own kernels, so several have one name and shape."""
    lines = torch.randn(512, 1024, dtype=torch.complex64).cuda()
    cube = torch.randn(64, 64, 64, dtype=torch.complex64).cuda()

    def step() -> None:
        for _ in range(2):
            torch.fft.ifft(torch.fft.fft(lines))
            torch.fft.ifftn(torch.fft.fftn(cube))

    return step


torch.manual_seed(1)
run_step = {"language_model": language_model, "resnet": resnet, "transforms": transforms}[sys.argv[1]]()
run_step()
torch.cuda.synchronize()
torch.cuda.profiler.start()
run_step()
torch.cuda.synchronize()
torch.cuda.profiler.stop()
